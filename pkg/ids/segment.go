package ids

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const (
	bucketSlots = 10
	// bucketLoad is the most ids that a segment holds for each of its buckets.
	bucketLoad = 8
	maxBuckets = 256
	maxSegment = maxBuckets * bucketLoad
)

// bucketCounts are the sizes of segments. Each is exactly one of the Go allocator's.
// The steps are short from 128 up, which is where the halves of a split begin.
var bucketCounts = []int{1, 2, 4, 8, 16, 32, 48, 64, 76, 96, 108, 128, 148, 170, 192, 224, maxBuckets}

// A bucket is one cache line. A tag is the 16 bits of a hash that follow those which
// chose the segment. It also chooses the bucket, so a segment grows without its ids.
type bucket struct {
	used    byte
	tags    [bucketSlots]uint16
	offsets [bucketSlots]uint32
}

// A segment is a hash table in which a full bucket overflows into the next.
type segment struct {
	buckets []bucket
	len     int
	depth   uint // how many leading bits its hashes have in common
	stamp   cow.Stamp
}

// newSegment returns the smallest segment that has room for n ids.
func newSegment(n int, depth uint, stamp cow.Stamp) *segment {
	i, _ := slices.BinarySearch(bucketCounts, (n+bucketLoad-1)/bucketLoad)
	return &segment{buckets: make([]bucket, bucketCounts[i]), depth: depth, stamp: stamp}
}

func (s *segment) size() int {
	return int(unsafe.Sizeof(*s)) + len(s.buckets)*int(unsafe.Sizeof(bucket{}))
}

func (s *segment) full() bool { return s.len == len(s.buckets)*bucketLoad }

func (s *segment) tagOf(hash uint64) uint16 { return uint16(hash << s.depth >> 48) }

func (s *segment) home(tag uint16) int { return int(tag) * len(s.buckets) >> 16 }

func (s *segment) after(i int) int {
	if i+1 == len(s.buckets) {
		return 0
	}
	return i + 1
}

// find returns the first offset that has the tag of a hash, and matches.
func (s *segment) find(hash uint64, matches func(offset uint32) bool) (offset uint32, found bool) {
	tag := s.tagOf(hash)
	for i := s.home(tag); ; i = s.after(i) {
		b := &s.buckets[i]
		for slot, other := range b.tags[:b.used] {
			if other == tag && matches(b.offsets[slot]) {
				return b.offsets[slot], true
			}
		}
		if b.used < bucketSlots {
			return 0, false
		}
	}
}

func (s *segment) add(tag uint16, offset uint32) {
	i := s.home(tag)
	for s.buckets[i].used == bucketSlots {
		i = s.after(i)
	}
	b := &s.buckets[i]
	b.tags[b.used], b.offsets[b.used] = tag, offset
	b.used++
	s.len++
}

func (s *segment) all(yield func(tag uint16, offset uint32) bool) {
	for i := range s.buckets {
		b := &s.buckets[i]
		for slot, tag := range b.tags[:b.used] {
			if !yield(tag, b.offsets[slot]) {
				return
			}
		}
	}
}

// withRoom returns a copy of s that can take one more id.
func (s *segment) withRoom(stamp cow.Stamp) *segment {
	next := newSegment(s.len+1, s.depth, stamp)
	if len(next.buckets) == len(s.buckets) {
		copy(next.buckets, s.buckets)
		next.len = s.len
		return next
	}
	for tag, offset := range s.all {
		next.add(tag, offset)
	}
	return next
}

// split divides s by the next bit of its hashes. The new tags need a bit that the old
// ones lack, so it hashes the ids again.
func (s *segment) split(n *names, stamp cow.Stamp) (halves [2]*segment) {
	const tagBits = 16
	var counts [2]int
	offsets := make([]uint32, 0, maxSegment)
	for tag, offset := range s.all {
		counts[tag>>(tagBits-1)]++
		offsets = append(offsets, offset)
	}
	for i, count := range counts {
		halves[i] = newSegment(count, s.depth+1, stamp)
	}
	for i, hash := range n.appendHashes(make([]uint64, 0, maxSegment), offsets) {
		half := halves[s.tagOf(hash)>>(tagBits-1)]
		half.add(half.tagOf(hash), offsets[i])
	}
	return halves
}
