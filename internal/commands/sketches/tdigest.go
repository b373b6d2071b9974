package sketches

import (
	"math"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

const (
	errDigestKeyword  command.Error = "ERR T-Digest: wrong keyword"
	errDigestOverflow command.Error = "ERR T-Digest: overflow detected"
)

const defaultCompression = 100

var (
	digests = kind[*tdigestsketch.Value]{command.Error("ERR T-Digest: key does not exist")}
	doubles scratch.Slices[float64]
)

func digestCreate(c *command.Call) error {
	key := c.Args.Key()
	if c.Args.Len() != 0 && c.Args.Len() != 2 {
		return c.ArityError()
	}
	switch _, found, err := keyspace.Read[*tdigestsketch.Value](c.Tx, key); {
	case err != nil:
		return err
	case found:
		return command.Error("ERR T-Digest: key already exists")
	}
	compression := defaultCompression
	if options := c.Args.Rest(); len(options) > 0 {
		if indexOfWord(options, "COMPRESSION") < 0 {
			return errDigestKeyword
		}
		compression = parseCompression(c, options[1])
	}
	d, err := newDigest(c, compression, "ERR T-Digest: allocation failed")
	if err == nil {
		store(c, key, d)
	}
	return err
}

func parseCompression(c *command.Call, text []byte) int {
	n, ok := resp.ParseInt(text)
	if !ok {
		c.Args.Fail(command.Error("ERR T-Digest: error parsing compression parameter"))
	} else if n < 1 {
		c.Args.Fail(command.Error("ERR T-Digest: compression parameter needs to be a positive integer"))
	}
	return int(n)
}

func newDigest(c *command.Call, compression int, tooLarge command.Error) (*tdigestsketch.Value, error) {
	if err := c.Args.Err(); err != nil {
		return nil, err
	}
	d, err := tdigest.New(compression)
	if err != nil {
		return nil, tooLarge
	}
	return &tdigestsketch.Value{Digest: d, Inherited: c.Replaying()}, c.Tx.Reserve(d.Size())
}

func digestReset(c *command.Call) error {
	key := c.Args.Key()
	d, err := digests.edit(c, key)
	if err == nil {
		d.Reset()
		c.Tx.Changed(key, keyspace.NoEvent)
		c.Reply.OK()
	}
	return err
}

func digestAdd(c *command.Call) error {
	key, values := c.Args.Key(), make([]float64, 0, 8)
	d, err := digests.edit(c, key)
	if err != nil {
		return err
	}
	if c.Args.Len() > cap(values) {
		loan := doubles.Borrow(c.Args.Len())
		defer loan.Return()
		values = loan.Items
	}
	for c.Args.More() {
		x := syntax.Double(&c.Args, command.Error("ERR T-Digest: error parsing val parameter"))
		if math.IsInf(x, 0) {
			c.Args.Fail(command.Error("ERR T-Digest: val parameter needs to be a finite number"))
		}
		values = append(values, x)
	}
	if float64(d.Count())+float64(len(values)) > tdigest.MaxCount {
		c.Args.Fail(errDigestOverflow)
	}
	if err := c.Args.Err(); err != nil {
		return err
	}
	if c.Replaying() {
		d.Inherited = true
	} else if d.Settle() {
		// A query merges the buffer of whoever replays it, RedisBloom included.
		c.Tx.Journal([]byte("TDIGEST.CDF"), key.Name, []byte("0"))
		c.Tx.Journal(append([][]byte{[]byte("TDIGEST.ADD")}, c.Args.All()[1:]...)...)
	}
	_ = d.Add(values...) // they and their number have been checked
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
	return nil
}

// digestToQuery returns a digest whose centroids are about to be read. A query that is being replayed
// merges its buffer for good, and goes on into this server's own journal.
func digestToQuery(c *command.Call, key keyspace.Key) (*tdigestsketch.Value, error) {
	if c.Replaying() {
		d, err := digests.edit(c, key)
		if err == nil {
			d.Compress()
			c.Tx.Changed(key, keyspace.NoEvent)
		}
		return d, err
	}
	d, err := digests.read(c, key)
	if err != nil {
		return nil, err
	}
	if stats := d.Stats(); stats.Buffered > 0 { // they are merged in a copy
		err = c.Tx.Hold((stats.Merged + stats.Buffered) * tdigest.CentroidSize)
	}
	return d, err
}

// centroidsIn returns about the most centroids that a query of d goes through.
func centroidsIn(d *tdigestsketch.Value) int {
	stats := d.Stats()
	return min(stats.Merged+stats.Buffered, stats.Compression)
}

func digestMerge(c *command.Call) error {
	key := c.Args.Key()
	old, found, err := keyspace.Read[*tdigestsketch.Value](c.Tx, key)
	if err != nil {
		return err
	}
	count, compression, override := parseDigestMerge(c)
	if err := c.Args.Err(); err != nil {
		return err
	}
	sources := make([]*tdigestsketch.Value, 0, count+1)
	if found && !override {
		sources = append(sources, old)
		if compression == 0 {
			compression = old.Stats().Compression
		}
	}
	greatest, centroids := 0, 0
	for range count {
		d, err := digestToQuery(c, c.Args.Key())
		if err != nil {
			return err
		}
		sources, greatest, centroids = append(sources, d), max(greatest, d.Stats().Compression), centroids+centroidsIn(d)
	}
	if compression == 0 {
		compression = greatest
	}
	result, err := newDigest(c, compression, "ERR T-Digest: allocation of destination digest failed")
	if err == nil { // the result is sorted again for each source
		err = c.LimitWork(centroids+count*min(centroids, compression), 0, "merge fewer digests at a time")
	}
	if err != nil {
		return err
	}
	for _, source := range sources {
		if result.Merge(source.Digest) != nil {
			return errDigestOverflow
		}
	}
	store(c, key, result)
	return nil
}

// parseDigestMerge reads numkeys, and the options after so many keys. A compression of zero is none.
func parseDigestMerge(c *command.Call) (count, compression int, override bool) {
	count = int(c.Args.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR T-Digest: error parsing numkeys")))
	if count < 1 {
		c.Args.Fail(command.Error("ERR T-Digest: numkeys needs to be a positive integer"))
	} else if count > c.Args.Len() {
		c.Args.Fail(c.ArityError())
	}
	if c.Args.Err() != nil {
		return 0, 0, false
	}
	options := c.Args.All()[3+count:]
	override = indexOfWord(options, "OVERRIDE") >= 0
	switch at := indexOfWord(options, "COMPRESSION"); {
	case at >= 0 && at+1 < len(options):
		compression = parseCompression(c, options[at+1])
	case at >= 0:
		c.Args.Fail(c.ArityError())
	case len(options) > 0 && !override:
		c.Args.Fail(errDigestKeyword)
	}
	return count, compression, override
}

func digestInfo(c *command.Call) error {
	d, err := digests.read(c, c.Args.Key())
	if err != nil {
		return err
	}
	const header = 80 // as RedisBloom counts it
	s := d.Stats()
	c.Reply.Map(9)
	replyField(c, "Compression", s.Compression)
	replyField(c, "Capacity", s.Capacity())
	replyField(c, "Merged nodes", s.Merged)
	replyField(c, "Unmerged nodes", s.Buffered)
	replyField(c, "Merged weight", int(s.MergedWeight))
	replyField(c, "Unmerged weight", int(s.BufferedWeight))
	replyField(c, "Observations", int(d.Count()))
	replyField(c, "Total compressions", int(s.Compressions))
	replyField(c, "Memory usage", header+s.Capacity()*tdigest.CentroidSize)
	return nil
}
