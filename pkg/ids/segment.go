package ids

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const (
	bucketSlots = 21
	// bucketLoad is the most ids that a segment holds for each of its buckets.
	bucketLoad = 18
	maxBuckets = 128
	maxSegment = maxBuckets * bucketLoad
)

// bucketCounts are the sizes of segments. Each is exactly one of the Go allocator's.
// The steps are short from 64 up, which is where the halves of a split begin.
var bucketCounts = []int{1, 2, 4, 8, 16, 24, 32, 38, 48, 54, 64, 74, 85, 96, 112, maxBuckets}

// A bucket is two cache lines. A tag is the 16 bits of a hash that follow those which
// chose the segment. It also chooses the bucket, so a segment grows without its ids.
// The tags of a bucket differ mostly in their low bytes, which are searched together.
type bucket struct {
	lows    [bucketSlots]byte
	highs   [bucketSlots]byte
	used    byte
	offsets [bucketSlots]uint32
}

func (b *bucket) tag(slot int) uint16 { return uint16(b.highs[slot])<<8 | uint16(b.lows[slot]) }

func (b *bucket) set(slot int, tag uint16, offset uint32) {
	b.lows[slot], b.highs[slot], b.offsets[slot] = byte(tag), byte(tag>>8), offset
}

// slotsWithLow returns a bit for each used slot whose tag has the given low byte.
func (b *bucket) slotsWithLow(low byte) uint32 {
	const lastWord = bucketSlots - 8
	pattern := uint64(low) * eachByte
	slots := zeroBytes(le.Uint64(b.lows[:])^pattern) |
		zeroBytes(le.Uint64(b.lows[8:])^pattern)<<8 |
		zeroBytes(le.Uint64(b.lows[lastWord:])^pattern)<<lastWord
	return slots & (1<<(b.used%32) - 1)
}

// zeroBytes returns a bit for each byte of a word that is zero.
func zeroBytes(word uint64) uint32 {
	const low7, gatherTopBits = 0x7f * eachByte, 0x0002040810204081
	return uint32(^(word&low7 + low7 | word | low7) * gatherTopBits >> 56)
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

// tagOf leaves the last bit zero at an odd depth. See split.
func (s *segment) tagOf(hash uint64) uint16 {
	return uint16(hash<<(s.depth%64)>>48) &^ uint16(s.depth%2)
}

func (s *segment) home(tag uint16) int { return int(tag) * len(s.buckets) >> 16 }

func (s *segment) after(i int) int {
	if i+1 == len(s.buckets) {
		return 0
	}
	return i + 1
}

// search returns the bucket and slot of the first offset that has the tag of a hash, and matches.
func (s *segment) search(hash uint64, matches func(offset uint32) bool) (i, slot int, found bool) {
	tag := s.tagOf(hash)
	for i = s.home(tag); ; i = s.after(i) {
		b := &s.buckets[i]
		for slots := b.slotsWithLow(byte(tag)); slots != 0; slots &= slots - 1 {
			if slot = bits.TrailingZeros32(slots); b.highs[slot] == byte(tag>>8) && matches(b.offsets[slot]) {
				return i, slot, true
			}
		}
		if b.used < bucketSlots {
			return 0, 0, false
		}
	}
}

// find returns the offset that search arrives at.
func (s *segment) find(hash uint64, matches func(offset uint32) bool) (offset uint32, found bool) {
	if i, slot, found := s.search(hash, matches); found {
		return s.buckets[i].offsets[slot], true
	}
	return 0, false
}

func (s *segment) add(tag uint16, offset uint32) {
	i := s.home(tag)
	for s.buckets[i].used == bucketSlots {
		i = s.after(i)
	}
	b := &s.buckets[i]
	b.set(int(b.used), tag, offset)
	b.used++
	s.len++
}

// remove takes out an offset that s has. A search ends at a bucket that is not full, so
// whatever may have overflowed from the offset's bucket is added again.
func (s *segment) remove(hash uint64, offset uint32) {
	i, _, _ := s.search(hash, func(other uint32) bool { return other == offset })
	for overflowed := true; overflowed; i = s.after(i) {
		b := s.buckets[i]
		s.buckets[i], s.len, overflowed = bucket{}, s.len-int(b.used), b.used == bucketSlots
		for slot, other := range b.offsets[:b.used] {
			if other != offset {
				s.add(b.tag(slot), other)
			}
		}
	}
}

func (s *segment) all(yield func(tag uint16, offset uint32) bool) {
	for i := range s.buckets {
		b := &s.buckets[i]
		for slot, offset := range b.offsets[:b.used] {
			if !yield(b.tag(slot), offset) {
				return
			}
		}
	}
}

// copyFor returns a copy of s that has room for n ids.
func (s *segment) copyFor(n int, stamp cow.Stamp) *segment {
	next := newSegment(n, s.depth, stamp)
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

// split divides s by the next bit of its hashes, which the tags then lose. Hashing the ids again
// is most of the cost of growing, so only every second split makes up for the lost bits.
func (s *segment) split(n *names, stamp cow.Stamp) (halves [2]*segment) {
	const lastBit = 15
	var counts [2]int
	for tag := range s.all {
		counts[tag>>lastBit]++
	}
	for i, count := range counts {
		halves[i] = newSegment(count, s.depth+1, stamp)
	}
	if s.depth%2 == 0 {
		for tag, offset := range s.all {
			halves[tag>>lastBit].add(tag<<1, offset)
		}
		return halves
	}
	offsets := make([]uint32, 0, maxSegment)
	for _, offset := range s.all {
		offsets = append(offsets, offset)
	}
	for i, hash := range n.appendHashes(make([]uint64, 0, maxSegment), offsets) {
		half := halves[s.tagOf(hash)>>lastBit]
		half.add(half.tagOf(hash), offsets[i])
	}
	return halves
}
