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
func required[F value.Object](f F, found bool, err error) (F, error) {
	if err == nil && !found {
		err = errNotFound
	}
	return f, err
}

// create stores the filter that build makes, under a key that must be free.
func create[F value.Object](c *command.Call, key keyspace.Key, build func() (F, error)) (F, error) {
	var none F
	switch item, found := c.Tx.Get(key); {
	case item.Object != nil && sameFamily(item.Object.Type(), none.Type()):
		return none, errExists
	case found:
		return none, keyspace.ErrWrongType
	}
	f, err := build()
	if err == nil {
		c.Tx.Put(key, keyspace.Item{Object: f})
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	return f, err
}

// sameFamily reports whether two types share their commands.
func sameFamily(a, b *value.Type) bool {
	isBloom := func(t *value.Type) bool { return t == bloomfilter.Type || t == bloomfilter.WindowedType }
	return a == b || isBloom(a) && isBloom(b)
}

// reserve is create as a whole command.
func reserve[F filter](c *command.Call, key keyspace.Key, build func() (F, error)) error {
	if _, err := create(c, key, build); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// held returns the object of a key, or nil. In RedisBloom a key of another type holds no
// item, and that is not an error.
func held(c *command.Call) value.Object {
	object, _, _ := keyspace.Read[value.Object](c.Tx, c.Args.Key())
	return object
}

func bloomMExists(c *command.Call) error {
	switch f := held(c).(type) {
	case bloomfilter.Value, bloomfilter.Windowed:
		return replyEach(c, f)
	}
	return replyEach(c, nil)
}

func cuckooMExists(c *command.Call) error {
	if f, ok := held(c).(cuckoofilter.Value); ok {
		return replyEach(c, f)
	}
	return replyEach(c, nil)
}

// replyEach says whether a filter, which may be nil, holds each of the remaining arguments.
func replyEach(c *command.Call, f value.Object) error {
	items := c.Args.Rest()
	c.Reply.Array(len(items))
	var room [usualBatch]bool
	for some := range slices.Chunk(items, len(room)) {
		found := room[:len(some)]
		switch f := f.(type) { // room would move to the heap in a call through an interface
		case bloomfilter.Value:
			found = f.ContainsEach(room[:0], some)
		case bloomfilter.Windowed:
			found = f.ContainsEach(room[:0], some, c.Tx.Now())
		case cuckoofilter.Value:
			found = f.ContainsEach(room[:0], some)
		}
		for _, isHeld := range found {
			c.Reply.Bool(isHeld)
		}
	}
	return nil
}
