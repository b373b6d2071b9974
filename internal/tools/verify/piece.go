package verify

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/types"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/stream"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"

	"github.com/zeebo/xxh3"
)

// A key is shared by its pieces.
type key struct {
	name    string
	verdict verdict
}

// A place is a part of any key.
type place struct {
	*aspect
	member string // of a hash, set or sorted set
	first  int64  // where a window starts
}

// A piece is a part of one key, and what is known of it.
type piece struct {
	key *key
	place
	facts   [2]fact // the latest, from A and from B
	changed bool    // since the reading before

	// A doubt has had these facts since this time, when the leader was at this offset.
	since  time.Time
	offset int64
	rested bool // for --wait
}

// A fact is what a server holds in a piece. The zero value is nothing.
type fact struct {
	value      string // or its digest
	expiry     int64  // Unix milliseconds
	unreadable bool   // the value says why
}

func (p *piece) equal(slack time.Duration) bool {
	a, b := p.facts[0], p.facts[1]
	apart := max(a.expiry-b.expiry, b.expiry-a.expiry)
	return a.value == b.value && (a.expiry == 0) == (b.expiry == 0) && apart <= slack.Milliseconds()
}

// An aspect is a kind of piece.
type aspect struct {
	// read asks for pieces of one key, and fills in a fact for each.
	read reader
	// name says which part of a key a piece is.
	name func(place) string
	// plain means that the value of a fact is no digest, and no secret.
	plain bool
	// weight is how many small pieces one counts for in a batch, besides itself.
	weight int
}

type reader func(s *server, pieces []*piece, facts []fact)

// oneByOne makes a reader of a function that reads one piece.
func oneByOne(read func(s *server, p *piece, f *fact)) reader {
	return func(s *server, pieces []*piece, facts []fact) {
		for i, p := range pieces {
			read(s, p, &facts[i])
		}
	}
}

func called(name string) func(place) string { return func(place) string { return name } }

// A lister asks a server for a page of the places in a value, as SCAN does for keys.
type lister func(s *server, key string, cursor uint64, found func(next uint64, places ...place))

// listerOf returns nil for a type that Bitloom lacks. A value is compared by its DUMP,
// unless commands can fetch it in pieces or the servers may differ in parts that do not matter.
func listerOf(typeName string) lister {
	t := types.Named(typeName)
	if t == nil {
		return nil
	}
	if special := specialListers[t]; special != nil {
		return special
	}
	return listDump
}

var listDump = listWhole(readDump(digestItem))

var specialListers = map[*value.Type]lister{
	str.Type:            listString,
	collection.HashType: listMembers("HSCAN", 2, hashField),
	collection.SetType:  listMembers("SSCAN", 1, setMember),
	zset.Type:           listMembers("ZSCAN", 2, scoredMember),
	list.Type:           listSequence("LLEN", askElements),
	stream.Type:         listStream,
	iddict.Type:         listSequence("ID.CARD", askIDs),
	bloomfilter.Type:    listWhole(readBloom),
	cuckoofilter.Type:   listWhole(readCuckoo),
	topksketch.Type:     listWhole(readDump(digestTopK)),
	tdigestsketch.Type:  listWhole(readDump(summarizeTDigest)),
}

const noType = "none"

var keyType = &aspect{name: called("the type"), plain: true, read: oneByOne(func(s *server, p *piece, f *fact) {
	s.ask(func(reply any) { f.value = text(reply) }, "TYPE", p.key.name)
})}

var keyExpiry = &aspect{name: called("the key"), read: oneByOne(func(s *server, p *piece, f *fact) {
	s.ask(func(reply any) { f.expiry = max(number(reply), 0) }, "PEXPIRETIME", p.key.name)
})}

// length is the aspect that a command such as STRLEN reads.
func length(command string) *aspect {
	return &aspect{name: called("the length"), plain: true, read: oneByOne(func(s *server, p *piece, f *fact) {
		s.ask(func(reply any) { f.value = strconv.FormatInt(number(reply), 10) }, command, p.key.name)
	})}
}

// digest stands for a string. It is never empty.
func digest(s string) string { return spell(xxh3.HashString128(s)) }

func spell(sum xxh3.Uint128) string {
	bytes := sum.Bytes()
	return string(bytes[:])
}

// digestAll stands for a list of strings.
func digestAll(list []any) string {
	var sums []byte
	for _, item := range list {
		var sum uint64 // a forgotten id is null, and differs from an empty one
		if item != nil {
			sum = xxh3.HashString(text(item))
		}
		sums = binary.LittleEndian.AppendUint64(sums, sum)
	}
	return digest(string(sums))
}
