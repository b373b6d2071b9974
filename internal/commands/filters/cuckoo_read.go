package filters

import (
	"fmt"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// cuckooPrefetch is bloomPrefetch for cuckoo filters.
func cuckooPrefetch(object value.Object, args [][]byte) (none command.Hint) {
	f, ok := object.(cuckoofilter.Value)
	if !ok {
		return none
	}
	h := cuckoo.HashOf(args[len(args)-1])
	f.Prefetch(h)
	return command.Hint{h.Word()}
}

// cuckooHash is bloomHash for cuckoo filters.
func cuckooHash(c *command.Call, item []byte) cuckoo.Hash {
	if word := c.Hint[0]; word != 0 {
		return cuckoo.HashOfWord(word)
	}
	return cuckoo.HashOf(item)
}

func cuckooExists(c *command.Call) error {
	f, found, _ := keyspace.Read[cuckoofilter.Value](c.Tx, c.Args.Key())
	c.Reply.Bool(found && f.ContainsHash(cuckooHash(c, c.Args.Bytes())))
	return nil
}

func cuckooCount(c *command.Call) error {
	copies := 0
	if f, found, _ := keyspace.Read[cuckoofilter.Value](c.Tx, c.Args.Key()); found {
		copies = f.Count(c.Args.Bytes())
	}
	c.Reply.Int(copies)
	return nil
}

func cuckooInfo(c *command.Call) error {
	key, wantsRate := c.Args.Key(), c.Args.Word(rateWord)
	if c.Args.More() {
		return c.ArityError()
	}
	f, err := required(keyspace.Read[cuckoofilter.Value](c.Tx, key))
	if err != nil {
		return err
	}
	if wantsRate {
		replyRate(c, f.FalsePositiveRate())
		return nil
	}
	info := f.Info()
	replyFields(c,
		field{"Size", f.Size()},
		field{"Number of buckets", info.Buckets},
		field{"Number of filters", info.Tables},
		field{"Number of items inserted", info.Items},
		field{"Number of items deleted", info.Deletes},
		field{"Bucket size", info.BucketSize},
		field{"Expansion rate", info.Expansion},
		field{"Max iterations", info.Kicks},
	)
	return nil
}

func cuckooDebug(c *command.Call) error {
	f, err := required(keyspace.Read[cuckoofilter.Value](c.Tx, c.Args.Key()))
	if err != nil {
		return err
	}
	info := f.Info()
	c.Reply.BulkString(fmt.Sprintf("bktsize:%d buckets:%d items:%d deletes:%d filters:%d max_iterations:%d expansion:%d",
		info.BucketSize, info.Buckets, info.Items, info.Deletes, info.Tables, info.Kicks, info.Expansion))
	return nil
}
