package hyperloglog

import (
	"errors"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/hll"
)

// changeEvent is what Redis calls the change of both PFADD and PFMERGE.
const changeEvent = "pfadd"

// unions keeps these large values off the stacks of the connections.
var unions scratch.Pool[hll.Union]

func add(c *command.Call) error {
	key := c.Args.Key()
	sketch, changed, err := editOrCreate(c, key)
	if err != nil {
		return err
	}
	elements := c.Args.Rest()
	if hash, prefetched := hll.Hash(c.Hint[0]), c.Hint[1] != 0; prefetched {
		changed, elements = sketch.AddHash(hash) || changed, elements[1:]
	}
	for _, element := range elements {
		changed = sketch.Add(element) || changed
	}
	if changed {
		c.Tx.Changed(key, str.HLLType.Event(changeEvent))
	}
	c.Reply.Bit(changed)
	return nil
}

// prefetchAdd passes on the hash of the first element.
func prefetchAdd(object value.Object, args [][]byte) (none command.Hint) {
	if held, ok := object.(str.HLL); ok && len(args) > 2 {
		hash := hll.HashOf(args[2])
		held.PrefetchHash(hash)
		return command.Hint{uint64(hash), 1}
	}
	return none
}

func count(c *command.Call) error {
	estimate := countOne
	if c.Args.Len() > 1 {
		estimate = countUnion
	}
	n, err := estimate(c)
	if err != nil {
		return err
	}
	c.Reply.Int64(n)
	return nil
}

// countOne may write, because the cached estimate is part of the string.
func countOne(c *command.Call) (int64, error) {
	key := c.Args.Key()
	sketch, err := edit(c.Tx, key)
	if errors.Is(err, errCorrupt) {
		// Redis answers from the cache before it looks at the runs.
		head, _ := headOf(c.Tx, key)
		if n, ok := hll.SparseCached(head); ok {
			return n, nil
		}
	}
	if sketch == nil {
		return 0, err
	}
	if n, ok := sketch.Cached(); ok {
		return n, nil
	}
	caches := c.Tx.Leads() || c.Replaying()
	if !caches { // a replica must keep its primary's bytes
		sketch = sketch.Clone()
	}
	n, err := sketch.Count()
	if err != nil {
		return 0, errCorrupt
	}
	if caches {
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	return n, nil
}

func countUnion(c *command.Call) (int64, error) {
	union := unions.Get()
	defer unions.Put(union)
	if err := gather(c, union); err != nil {
		return 0, err
	}
	n, err := union.Count()
	if err != nil {
		return 0, errCorrupt
	}
	return n, nil
}

func merge(c *command.Call) error {
	key := c.Args.Key()
	c.Tx.CountRead(key)
	if _, err := read(c.Tx, key); err != nil {
		return err
	}
	union := unions.Get()
	defer unions.Put(union)
	if err := gather(c, union); err != nil {
		return err
	}
	sketch, _, err := editOrCreate(c, key)
	if err != nil {
		return err
	}
	sketch.Merge(union)
	c.Tx.Changed(key, str.HLLType.Event(changeEvent))
	c.Reply.OK()
	return nil
}

// gather sets union to that of the keys in the remaining arguments.
func gather(c *command.Call, union *hll.Union) error {
	*union = hll.Union{}
	for c.Args.More() {
		key := c.Args.Key()
		c.CountSource(key)
		sketch, err := read(c.Tx, key)
		if err != nil {
			return err
		}
		if sketch != nil {
			union.Add(sketch)
		}
	}
	return nil
}
