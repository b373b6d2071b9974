package sets

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// An operation makes a set out of others.
type operation struct {
	compute func([]collection.Collection, collection.Limits) collection.Collection
	// size returns about the most memory that compute takes.
	size func([]collection.Collection) int
}

var (
	union = operation{collection.Union, collection.UnionSize}
	// A union that is only listed need not take Redis's encoding, and is quicker to build packed.
	listedUnion = operation{func(sets []collection.Collection, limits collection.Limits) collection.Collection {
		limits.Entries = max(limits.Entries, collection.MaxIndexed)
		return collection.Union(sets, limits)
	}, collection.UnionSize}
	difference = operation{collection.Difference, func(sets []collection.Collection) int {
		return collection.UnionSize(sets[:1])
	}}
	intersection = operation{
		func(sets []collection.Collection, limits collection.Limits) collection.Collection {
			return collection.SetOf(common(sets), limits)
		},
		func(sets []collection.Collection) int {
			return namesSize(sets) + collection.UnionSize([]collection.Collection{smallest(sets)})
		},
	}
)

func smallest(sets []collection.Collection) collection.Collection {
	return slices.MinFunc(sets, func(a, b collection.Collection) int { return cmp.Compare(a.Len(), b.Len()) })
}

func common(sets []collection.Collection) []collection.Name {
	least := smallest(sets)
	return slices.AppendSeq(make([]collection.Name, 0, least.Len()), collection.Intersection(sets))
}

// namesSize returns the most memory that a list of the common members takes.
func namesSize(sets []collection.Collection) int {
	least := smallest(sets)
	return least.Len() * int(unsafe.Sizeof(collection.Name{}))
}

// operands returns the sets of the next count keys.
func operands(c *command.Call, count int) ([]collection.Collection, error) {
	sets := make([]collection.Collection, count)
	for i := range sets {
		key := c.Args.Key()
		c.CountSource(key)
		set, err := c.Tx.Collection(key, collection.Set)
		if err != nil {
			return nil, err
		}
		sets[i] = set.Collection
	}
	return sets, nil
}

func (o operation) reply(c *command.Call) error {
	sets, err := operands(c, c.Args.Len())
	if err == nil {
		err = c.Tx.Hold(o.size(sets))
	}
	if err != nil {
		return err
	}
	result := o.compute(sets, limitsOf(c))
	replySet(c, &result)
	result.Object().Release()
	return nil
}

func (o operation) store(c *command.Call) error {
	destination := c.Args.Key()
	sets, err := operands(c, c.Args.Len())
	if err == nil {
		err = c.Tx.Reserve(o.size(sets))
	}
	if err != nil {
		return err
	}
	result := o.compute(sets, limitsOf(c))
	if result.Len() == 0 {
		c.Tx.Delete(destination)
	} else {
		c.Tx.Put(destination, keyspace.Item{Object: result.Object()})
		c.Tx.Changed(destination, collection.SetType.Event(c.Command.Name))
	}
	c.Reply.Int(result.Len())
	return nil
}

func sinter(c *command.Call) error {
	sets, err := operands(c, c.Args.Len())
	if err == nil {
		err = c.Tx.Hold(namesSize(sets))
	}
	if err != nil {
		return err
	}
	names := common(sets)
	c.Reply.Set(len(names))
	for _, name := range names {
		elements.ReplyName(c, name)
	}
	return nil
}

func sintercard(c *command.Call) error {
	keys := int(c.Args.IntIn(1, math.MaxInt64, command.ErrNoKeys))
	if keys > c.Args.Len() {
		return command.ErrTooFewKeys
	}
	options, limit := c.Args, 0 // they are checked before the keys
	for range keys {
		options.Bytes()
	}
	for options.More() && options.Len() > 1 && options.Word("LIMIT") {
		limit = int(options.IntIn(0, math.MaxInt64, command.ErrNegativeLimit))
	}
	if err := options.Done(); err != nil {
		return err
	}
	sets, err := operands(c, keys)
	if err != nil {
		return err
	}
	count := 0
	for range collection.Intersection(sets) {
		if count++; count == limit {
			break
		}
	}
	c.Reply.Int(count)
	return nil
}
