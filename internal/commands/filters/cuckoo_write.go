package filters

import (
	"cmp"
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// maxTables is the number of tables at which a filter takes no more items. It is never
// more than can be loaded again. A replayed command has met its own server's setting already.
func maxTables(c *command.Call) int {
	if c.Replaying() {
		return cuckoo.MaxLoadedTables
	}
	return min(c.Settings().CuckooMaxTables, cuckoo.MaxLoadedTables)
}

// A cuckooMode says when an item is added.
type cuckooMode int

const (
	always cuckooMode = iota
	ifAbsent
)

func (m cuckooMode) add(c *command.Call) error {
	key, items, s := c.Args.Key(), c.Args.Rest(), unsizedCuckoo(c)
	f, created, err := open(c, key, &s, func(f cuckoofilter.Value) error { return limitTables(c, f) })
	if err != nil {
		return err
	}
	o := m.addHash(c, f, cuckooHash(c, items[0]))
	announceAdds(c, key, created, items, o)
	o.reply(c)
	return nil
}

func (m cuckooMode) insert(c *command.Call) error {
	key := c.Args.Key()
	ifMissing, items, err := parseCuckooInsert(c, new(unsizedCuckoo(c)))
	if err != nil {
		return err
	}
	f, created, err := open(c, key, ifMissing, func(f cuckoofilter.Value) error {
		return cmp.Or(limitTables(c, f), limitKicks(c, f.Info(), len(items)))
	})
	if err != nil {
		return err
	}
	outcomes := make([]outcome, 0, usualBatch)
	for h := range f.Hashes(items) {
		outcomes = append(outcomes, m.addHash(c, f, h))
	}
	announceAdds(c, key, created, items, outcomes...)
	c.Reply.Array(len(outcomes))
	for _, o := range outcomes {
		m.replyInserted(c, o)
	}
	return nil
}

// limitKicks refuses items that would take too long if the filter were full.
func limitKicks(c *command.Call, f cuckoo.Info, items int) error {
	const slotsPerStep, usualSteps = 32, 4096
	return c.LimitWork(items*f.Kicks*(1+f.BucketSize/slotsPerStep), items*usualSteps, "send fewer items at once")
}

// parseCuckooInsert applies the options to s, and returns it unless they forbid
// creating a filter.
func parseCuckooInsert(c *command.Call, s *cuckooSpec) (ifMissing *cuckooSpec, items [][]byte, err error) {
	ifMissing = s
	items, err = parseInsert(c, func(option []byte) {
		switch {
		case hasLetter(option, 0, 'c'):
			*s = sizedCuckoo(c, parseInt(c, optionValue(c), "Bad capacity"))
			if !c.Replaying() { // where the filter exists by now, and the setting may have changed
				checkRange(c, s.capacity, 2*s.bucketSize, maxCapacity, "Capacity must be in the range [cf-bucket-size * 2, 1073741824]")
			}
		case hasLetter(option, 0, 'n'):
			ifMissing = nil
		default:
			c.Args.Fail(errUnknownOption)
		}
	})
	return ifMissing, items, err
}

// replyInserted writes 1, 0, or -1 for no room. Only CF.INSERT in RESP3, which
// never needs all three, has booleans.
func (m cuckooMode) replyInserted(c *command.Call, o outcome) {
	switch {
	case o == noMemory:
		o.reply(c)
	case m == always && c.Reply.RESP3:
		c.Reply.Bool(o == added)
	case o == cuckooFull:
		c.Reply.Int(-1)
	default:
		c.Reply.Bit(o == added)
	}
}

func limitTables(c *command.Call, f cuckoofilter.Value) error {
	if f.Tables() >= maxTables(c) {
		return command.Error("Maximum expansions reached")
	}
	return nil
}

// addHash has two limits that RedisBloom lacks, and so a replayed command too: the
// one on tables holds for every item of a command, and a skewed filter cannot grow.
func (m cuckooMode) addHash(c *command.Call, f cuckoofilter.Value, h cuckoo.Hash) outcome {
	if m == ifAbsent && f.ContainsHash(h) {
		return present
	}
	if f.Tables() >= maxTables(c) && !c.Replaying() {
		return cuckooFull
	}
	err := f.AddHash(h, func(bytes int) error {
		if f.Skewed() && !c.Replaying() {
			return cuckoo.ErrFull
		}
		return c.Tx.Reserve(bytes)
	})
	switch {
	case err == nil:
		return added
	case errors.Is(err, memory.ErrFull):
		return noMemory
	}
	return cuckooFull
}

func cuckooDel(c *command.Call) error {
	key, item := c.Args.Key(), c.Args.Bytes()
	f, found, _ := keyspace.Edit[cuckoofilter.Value](c.Tx, key)
	if !found {
		return command.Error("Not found")
	}
	deleted := f.Delete(item)
	if deleted {
		c.Tx.Changed(key, keyspace.NoEvent)
		c.Tx.Journal(cuckooDelName, key.Name, item)
	}
	c.Reply.Bool(deleted)
	return nil
}

// cuckooDelName is the only spelling that RedisBloom knows.
var cuckooDelName = []byte("CF.DEL")

func cuckooCompact(c *command.Call) error {
	key := c.Args.Key()
	f, found, _ := keyspace.Edit[cuckoofilter.Value](c.Tx, key)
	if !found {
		return command.Error("Cuckoo filter was not found")
	}
	f.Compact()
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
	return nil
}
