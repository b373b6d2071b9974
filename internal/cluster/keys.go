package cluster

import (
	"cmp"
	"iter"
	"slices"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

func keySlot(c *command.Call) error {
	c.Reply.Int(hashslot.Of(c.Args.Bytes()))
	return nil
}

func keysInSlot(c *command.Call, slot int64) iter.Seq[[]byte] {
	dispatch.LockerOf(c).Extend(c.Tx.Store().ShardOfSlot(int(slot)))
	return c.Tx.Databases().KeysInSlot(int(slot))
}

func countKeysInSlot(c *command.Call) error {
	slot := c.Args.Int()
	if slot < 0 || slot >= hashslot.Count {
		c.Args.Fail(command.Error("ERR Invalid slot"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	count := 0
	for range keysInSlot(c, slot) {
		count++
	}
	c.Reply.Int(count)
	return nil
}

func getKeysInSlot(c *command.Call) error {
	slot, most := c.Args.Int(), c.Args.Int()
	if slot < 0 || slot >= hashslot.Count || most < 0 {
		c.Args.Fail(command.Error("ERR Invalid slot or number of keys"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	// Counting first spares a list of what may be millions of names.
	var count int64
	for range keysInSlot(c, slot) {
		if count == most {
			break
		}
		count++
	}
	c.Reply.Array(int(count))
	for name := range keysInSlot(c, slot) {
		if count--; count < 0 {
			break
		}
		c.Reply.Bulk(name)
	}
	return nil
}

// A slotQuery is the arguments of CLUSTER SLOT-STATS.
type slotQuery struct {
	slots Slots
	order int // 1 for the fewest keys first, -1 for the most, and 0 for by slot
	limit int
}

func readSlotQuery(c *command.Call) (q slotQuery, err error) {
	a := &c.Args
	switch {
	case a.Len() == 3 && a.Word("SLOTSRANGE"):
		first, last := readSlot(a), readSlot(a)
		if first > last {
			a.Fail(command.Errorf("ERR Start slot number %d is greater than end slot number %d", first, last))
		}
		q.slots.AddRange(first, last)
		q.limit = hashslot.Count
	case !a.Word("ORDERBY"):
		return q, c.SubcommandError()
	case !a.Word("key-count"):
		return q, command.Error("ERR Unrecognized sort metric for ORDERBY.")
	default:
		q = slotQuery{AllSlots(), -1, hashslot.Count}
	}
	for a.More() {
		switch {
		case a.Word("ASC"):
			q.order = 1
		case a.Word("DESC"):
			q.order = -1
		case a.Len() > 1 && a.Word("LIMIT"):
			q.limit = int(a.IntIn(1, hashslot.Count, command.Error("ERR Limit has to lie in between 1 and 16384 (maximum number of slots).")))
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	return q, a.Done()
}

// countBySlot walks all the keys, one shard at a time.
func countBySlot(tx *keyspace.Tx) []int {
	const keysPerLock = 4096
	counts := make([]int, hashslot.Count)
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		cursor = tx.Databases().Scan(cursor, keysPerLock, func(name []byte, _ string) { counts[hashslot.Of(name)]++ })
	}
	return counts
}

func (n *Node) slotStats(c *command.Call) error {
	q, err := readSlotQuery(c)
	if err != nil {
		return err
	}
	counts := countBySlot(c.Tx)
	owned := q.slots.Common(&n.View().Shard.Slots)
	slots := slices.SortedStableFunc(owned.All, func(a, b int) int { return q.order * cmp.Compare(counts[a], counts[b]) })
	slots = slots[:min(len(slots), q.limit)]
	c.Reply.Array(len(slots))
	for _, slot := range slots {
		c.Reply.Array(2)
		c.Reply.Int(slot)
		c.Reply.Map(1)
		c.Reply.BulkString("key-count")
		c.Reply.Int(counts[slot])
	}
	return nil
}
