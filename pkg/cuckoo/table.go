package cuckoo

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// empty marks a slot that holds no fingerprint.
const empty = 0

// A shape is the dimensions of a table.
type shape struct {
	buckets    uint64 // a power of two
	bucketSize int
}

func (s shape) len() int { return int(s.buckets) * s.bucketSize }

func (s shape) footprint() int { return int(unsafe.Sizeof(table{})) + paged.Footprint(s.len()) }

func (s shape) times(expansion uint16) shape {
	s.buckets *= uint64(expansion)
	return s
}

// start returns the first slot of a bucket.
func (s shape) start(bucket uint64) int { return int(bucket&(s.buckets-1)) * s.bucketSize }

// A table is a plain cuckoo filter: its buckets laid end to end, a byte a slot.
type table struct {
	slots paged.Array
	shape
}

// find returns the first slot in either of h's buckets that holds want, or -1.
func (t *table) find(h Hash, want byte) int {
	if slot := t.findIn(h.bucket, want); slot >= 0 {
		return slot
	}
	return t.findIn(h.other().bucket, want)
}

func (t *table) findIn(bucket uint64, want byte) int {
	slot := t.start(bucket)
	for end := slot + t.bucketSize; slot < end; { // a bucket may straddle two pages
		for _, b := range t.slots.Span(slot, end-slot) {
			if b == want {
				return slot
			}
			slot++
		}
	}
	return -1
}

func (t *table) count(bucket uint64, fingerprint byte) int {
	start, n := t.start(bucket), 0
	for i := range t.bucketSize {
		if *t.slots.At(start + i) == fingerprint {
			n++
		}
	}
	return n
}

// replace changes the first slot in h's buckets that holds from, if there is one.
func (t *table) replace(owner *cow.Owner, h Hash, from, to byte) bool {
	slot := t.find(h, from)
	if slot >= 0 {
		*t.slots.Writable(owner, slot) = to
	}
	return slot >= 0
}

// kickIn makes room for h, whose buckets are full, by moving residents to their
// other buckets. If the kicks run out, it puts everything back.
func (t *table) kickIn(owner *cow.Owner, h Hash, kicks int) bool {
	for kick := range kicks {
		h = t.swap(owner, h, kick).other()
		if slot := t.findIn(h.bucket, empty); slot >= 0 {
			*t.slots.Writable(owner, slot) = h.fingerprint
			return true
		}
	}
	for kick := kicks - 1; kick >= 0; kick-- {
		h = t.swap(owner, h.other(), kick)
	}
	return false
}

// swap puts h in the slot of its bucket whose turn it is, and returns the
// resident that it displaced.
func (t *table) swap(owner *cow.Owner, h Hash, turn int) Hash {
	slot := t.slots.Writable(owner, t.start(h.bucket)+turn%t.bucketSize)
	*slot, h.fingerprint = h.fingerprint, *slot
	return h
}

func (t *table) prefetch(h Hash) {
	simd.PrefetchAll([]*byte{t.slots.At(t.start(h.bucket)), t.slots.At(t.start(h.other().bucket))})
}
