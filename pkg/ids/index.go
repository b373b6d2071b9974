package ids

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const (
	pointerSize = int(unsafe.Sizeof(uintptr(0)))
	// linesPerSearch is how many addresses appendLines gives.
	linesPerSearch = 3
)

// An index finds offsets by hash. The leading depth bits of a hash choose an entry of
// the directory, and a segment of less depth has a run of entries.
type index struct {
	directory    []*segment
	depth        uint
	segmentBytes int
	owner        cow.Owner
}

func newIndex() index {
	s := newSegment(0, 0, 0)
	return index{directory: []*segment{s}, segmentBytes: s.size()}
}

func (x *index) size() int { return x.segmentBytes + len(x.directory)*pointerSize }

func (x *index) outgrowsCache() bool { return x.segmentBytes > 128<<10 }

func (x *index) entryOf(hash uint64) int { return int(hash >> (64 - x.depth)) }

func (x *index) segmentOf(hash uint64) *segment { return x.directory[x.entryOf(hash)] }

// appendLines appends the memory that a search for a hash usually reads.
func (x *index) appendLines(lines []*byte, hash uint64) []*byte {
	s := x.segmentOf(hash)
	home := s.home(s.tagOf(hash))
	b := &s.buckets[home]
	return append(lines, &b.used, (*byte)(unsafe.Pointer(&b.offsets[bucketSlots-1])), &s.buckets[s.after(home)].used)
}

// insert adds an offset. n has the ids of all the earlier ones.
func (x *index) insert(hash uint64, offset uint32, n *names) {
	s := x.segmentOf(hash)
	for ; s.len == maxSegment; s = x.segmentOf(hash) {
		if s.depth == x.depth {
			x.deepen()
		}
		halves := s.split(n, x.owner.Stamp())
		x.replace(hash, halves[:]...)
	}
	if s.full() || !x.owner.Owns(s.stamp) {
		s = x.reallocate(hash, s.len+1)
	}
	s.add(s.tagOf(hash), offset)
}

// remove takes out an offset that x has.
func (x *index) remove(hash uint64, offset uint32) {
	s := x.segmentOf(hash)
	if !x.owner.Owns(s.stamp) {
		s = x.reallocate(hash, s.len)
	}
	s.remove(hash, offset)
}

// reallocate replaces a hash's segment by a copy that has room for n ids.
func (x *index) reallocate(hash uint64, n int) *segment {
	cow.Copying()
	s := x.segmentOf(hash).copyFor(n, x.owner.Stamp())
	x.replace(hash, s)
	return s
}

func (x *index) deepen() {
	doubled := make([]*segment, 2*len(x.directory))
	for i := range doubled {
		doubled[i] = x.directory[i/2]
	}
	x.directory, x.depth = doubled, x.depth+1
}

// replace shares out the entries of a hash's segment among its successors.
func (x *index) replace(hash uint64, successors ...*segment) {
	old := x.segmentOf(hash)
	run := 1 << (x.depth - old.depth)
	entries := x.directory[x.entryOf(hash)&^(run-1):][:run]
	for i := range entries {
		entries[i] = successors[i*len(successors)/run]
	}
	x.segmentBytes -= old.size()
	for _, s := range successors {
		x.segmentBytes += s.size()
	}
}

func (x *index) clone() index {
	return index{directory: slices.Clone(x.directory), depth: x.depth, segmentBytes: x.segmentBytes, owner: x.owner.Fork()}
}
