// Package rdb reads and writes Redis's snapshot format, and the payloads of DUMP.
// It knows values but not the keyspace, and never looks at a clock.
//
//	file     "REDIS", the version in four digits, records, 0xff, CRC-64 of all before it
//	record   an opcode and its operands, or a type, a key and a value
//	payload  a type, a value, the version in two bytes, CRC-64 of all before it
//
// It reads every encoding of strings, hashes, lists, sets and sorted sets that Redis and
// Valkey have written, except sets with expiring members. Hashes that share a template become
// plain hashes, and Roaring bitmaps become strings. It writes only the plain encodings, in
// the oldest version from Redis 5's on that can hold the data.
//
// Filters and sketches are values of RedisBloom's module types.
// Dictionaries of ids and compact bitmaps have module types that only Bitloom loads.
package rdb

import (
	"fmt"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// An Entry is a key and what it holds.
type Entry struct {
	DB   int
	Key  []byte
	Item table.Item
}

const (
	redisMagic  = "REDIS"
	valkeyMagic = "VALKEY"
	headerLen   = 9 // the magic, and the version in decimal
	// compressedMagic starts a file that Valkey has compressed as a whole.
	compressedMagic = "VCS"

	checksumVersion    = 5
	baseVersion        = 9  // Redis 5
	fieldExpiryVersion = 12 // Redis 7.4
	roaringVersion     = 16 // between Redis 8.10 and 8.12
	newestVersion      = 17 // Redis 8.12

	valkeyVersion       = 80 // Valkey 9.0; earlier ones write Redis's version 11
	newestValkeyVersion = 81 // Valkey 9.2

	maxString = bitmap.MaxLen + 8
)

func knownVersion(version int) bool { return version <= newestVersion || isValkey(version) }

func isValkey(version int) bool { return version >= valkeyVersion && version <= newestValkeyVersion }

// The opcodes.
const (
	opNoEviction  = 241 + iota // not in Valkey
	opTemplate                 // in Valkey, a command that ran during the snapshot
	opKeyMetadata              // in Valkey, an unfinished import of slots
	opSlotInfo
	opFunction
	opDraftFunction
	opModuleAux
	opIdle
	opFrequency
	opAux
	opResize
	opExpiryMillis
	opExpirySeconds
	opSelect
	opEnd
)

// The types that Bitloom reads, besides those in lists.go, zsets.go, templates.go and
// roaring.go. The drafts come from release candidates of Redis 7.4.
const (
	typeString             = 0
	typeSet                = 2
	typeHash               = 4
	typeModule             = 7
	typeHashZipmap         = 9
	typeSetIntset          = 11
	typeHashZiplist        = 13
	typeHashListpack       = 16
	typeSetListpack        = 20
	typeDraftTimedHash     = 22 // in Valkey, its own hash with expiries
	typeDraftTimedListpack = 23
	typeTimedHash          = 24
	typeTimedListpack      = 25
)

// lackedType names a type that Bitloom cannot hold, or returns "". Above 21, Redis and Valkey
// give the same numbers to different types. A payload may have an opcode in its type's place.
func lackedType(kind byte, version int) string {
	switch {
	case kind == 6:
		return "module value of a Redis 4.0 release candidate"
	case kind == 15, kind == 19, kind == 21:
		return "stream"
	case kind <= typeDraftTimedHash:
		return ""
	case isValkey(version) && kind == 23:
		return "path hash"
	case isValkey(version):
		return fmt.Sprintf("Valkey's type %d", kind)
	case kind == typeRoaring && version < roaringVersion:
		return lackedByRedisNumber[typeRateLimiter] // its number before bitmaps took it
	}
	return lackedByRedisNumber[kind]
}

const typeRateLimiter = 36

var lackedByRedisNumber = map[byte]string{
	26: "stream", 27: "stream", 28: "array",
	34: "set with expiring members", 35: "set with expiring members",
	typeRateLimiter: "GCRA rate limiter",
	opNoEviction:    "value that BLESS protects from eviction",
	opKeyMetadata:   "value with a module's metadata",
}

// An UnsupportedError reports sound data of a kind that Bitloom cannot hold.
type UnsupportedError struct{ Type string }

func (e *UnsupportedError) Error() string { return "unsupported type: " + e.Type }

func unsupported(format string, args ...any) error {
	return &UnsupportedError{fmt.Sprintf(format, args...)}
}

// The first byte of a length, or of a string in a special encoding.
const (
	length14 = 0x40 // and the six high bits; below it, the byte is the length
	length32 = 0x80
	length64 = 0x81

	stringInt8  = 0xc0
	stringInt16 = 0xc1
	stringInt32 = 0xc2
	stringLZF   = 0xc3
)
