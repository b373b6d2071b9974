package filters

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/storage"
)

const (
	errNotFound command.Error = "ERR not found"
	errExists   command.Error = "ERR item exists"

	maxCapacity = config.MaxFilterCapacity
)

// A filter is a bloomfilter.Value or a cuckoofilter.Value.
type filter interface {
	value.Object
	Header() []byte
	Chunk(offset, limit int) []byte
	LoadChunk(offset int, chunk []byte) error
	Storage() storage.Chunks
}

// required turns the result of a lookup into an error if the key is missing.
func required[F filter](f F, found bool, err error) (F, error) {
	if err == nil && !found {
		err = errNotFound
	}
	return f, err
}

// create stores the filter that build makes, under a key that must be free.
func create[F filter](c *command.Call, key keyspace.Key, build func() (F, error)) (F, error) {
	f, found, err := keyspace.Read[F](c.Tx, key)
	if found {
		err = errExists
	}
	if err == nil {
		f, err = build()
	}
	if err == nil {
		c.Tx.Put(key, keyspace.Item{Object: f})
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	return f, err
}

// reserve is create as a whole command.
func reserve[F filter](c *command.Call, key keyspace.Key, build func() (F, error)) error {
	if _, err := create(c, key, build); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// existsEach is BF.MEXISTS and CF.MEXISTS. In RedisBloom a key of another type holds no item,
// and that is not an error.
func existsEach[F filter](c *command.Call) error {
	f, found, _ := keyspace.Read[F](c.Tx, c.Args.Key())
	items := c.Args.Rest()
	c.Reply.Array(len(items))
	if !found {
		for range items {
			c.Reply.Bool(false)
		}
		return nil
	}
	var room [usualBatch]bool
	for some := range slices.Chunk(items, len(room)) {
		for _, held := range containsEach(f, room[:0], some) {
			c.Reply.Bool(held)
		}
	}
	return nil
}

// containsEach names the types, since dst would move to the heap in a call through an interface.
func containsEach(f filter, dst []bool, items [][]byte) []bool {
	if b, ok := f.(bloomfilter.Value); ok {
		return b.ContainsEach(dst, items)
	}
	return f.(cuckoofilter.Value).ContainsEach(dst, items)
}
