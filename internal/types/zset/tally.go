package zset

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/store/table"
)

// A tally combines the scores of entries with the same member. It is a hash table with
// linear probing that takes entries in batches, so that their cache misses overlap.
type tally struct {
	aggregate Aggregate
	entries   Entries
	slots     scratch.Loan[slot] // at most half are used
	batch     [table.MaxProbes]Entry
	waiting   int // in the batch
}

// A slot has a member's hash, and one more than its entry's index. A free one is zero.
type slot struct{ hash, place uint32 }

var (
	slotPool scratch.Slices[slot]
	tallies  = scratch.Pool[tally]{Reset: func(t *tally) { *t = tally{} }}
)

func newTally(expected int, a Aggregate) *tally {
	t := tallies.Get()
	t.aggregate, t.entries = a, Borrow(expected)
	t.makeRoom(expected)
	return t
}

func (t *tally) release() {
	t.entries.Return()
	t.slots.Return()
	tallies.Put(t)
}

func (t *tally) home(hash uint32) *slot { return &t.slots.Items[int(hash)&(len(t.slots.Items)-1)] }

func (t *tally) makeRoom(more int) {
	need, old := 2*(len(t.entries.Items)+more), t.slots
	if need <= len(old.Items) {
		return
	}
	size := 1 << bits.Len(uint(need))
	t.slots = slotPool.Borrow(size)
	t.slots.Items = t.slots.Items[:size]
	for _, s := range old.Items {
		if s.place != 0 {
			*t.find(s.hash, t.entries.Items[s.place-1].Member) = s
		}
	}
	old.Return()
}

// find returns the slot of a member, or the free one where it belongs.
func (t *tally) find(hash uint32, member []byte) *slot {
	for at := hash; ; at++ {
		if s := t.home(at); s.place == 0 || s.hash == hash && bytes.Equal(t.entries.Items[s.place-1].Member, member) {
			return s
		}
	}
}

func (t *tally) add(e Entry) {
	t.batch[t.waiting] = e
	if t.waiting++; t.waiting == len(t.batch) {
		t.flush()
	}
}

func (t *tally) flush() {
	var hashes [len(t.batch)]uint32
	batch := t.batch[:t.waiting]
	t.waiting = 0
	t.makeRoom(len(batch))
	for i, e := range batch {
		hashes[i] = uint32(table.Hash(e.Member))
	}
	if len(t.entries.Items)*int(unsafe.Sizeof(Entry{})) > cachedSize {
		t.prefetch(hashes[:len(batch)])
	}
	for i, e := range batch {
		if s := t.find(hashes[i], e.Member); s.place == 0 {
			t.entries.Items = append(t.entries.Items, e)
			*s = slot{hashes[i], uint32(len(t.entries.Items))}
		} else {
			total := &t.entries.Items[s.place-1].Score
			*total = t.aggregate.combine(*total, e.Score)
		}
	}
}

// prefetch loads slots, then entries, then members.
func (t *tally) prefetch(hashes []uint32) {
	for _, hash := range hashes {
		simd.Prefetch((*byte)(unsafe.Pointer(t.home(hash))))
	}
	found := make([]*Entry, 0, len(t.batch))
	for _, hash := range hashes {
		if s := t.home(hash); s.place != 0 && s.hash == hash {
			e := &t.entries.Items[s.place-1]
			found = append(found, e)
			simd.Prefetch((*byte)(unsafe.Pointer(e)))
		}
	}
	for _, e := range found {
		simd.Prefetch(unsafe.SliceData(e.Member))
	}
}
