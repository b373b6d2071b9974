package zset

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/order"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/store/table"
)

// Entries are borrowed. Call Return when they are no longer needed.
type Entries = scratch.Loan[Entry]

var entryPool scratch.Slices[Entry]

// Borrow lends room for n entries.
func Borrow(n int) Entries { return entryPool.Borrow(n) }

func sortEntries(entries []Entry) {
	if slices.IsSortedFunc(entries, Compare) {
		return
	}
	shared, score := entries[0].Member, entries[0].Score
	for _, e := range entries {
		if e.Score != score {
			order.Sort(entries, func(e *Entry) uint64 { return order.Number(e.Score) }, compareAt)
			return
		}
		shared = order.SharedPrefix(shared, e.Member)
	}
	order.Sort(entries, func(e *Entry) uint64 { return order.Text(e.Member[len(shared):]) }, compareAt)
}

func compareAt(a, b *Entry) int { return Compare(*a, *b) }

// An extent is how much room some entries take.
type extent struct {
	count, longest int
	bytes          int // in a block
	recordBytes    int // in an index
}

func extentOf(entries []Entry) (x extent) {
	for _, e := range entries {
		x.add(e)
	}
	return x
}

func (x *extent) add(e Entry) {
	x.count++
	x.longest = max(x.longest, len(e.Member))
	x.bytes += e.size()
	x.recordBytes += table.RecordLen(e.Member) + len(noScore)
}

func (x extent) within(l Limits) bool { return l.allow(x.count, x.longest, x.bytes) }
