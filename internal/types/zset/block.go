package zset

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A block is a header and entries in order, or nil.
//
//	header   count     padding
//	         4 bytes   1 byte
//
//	entry    head     score             length of a long member   member
//	         1 byte   2, 4, 6 or 8      0 or 4 bytes
//
// The head has the member's length in its six high bits, and the score's width in the
// others. A score is stored without its low bytes that are zero, of which whole numbers
// have many. The padding lets one load of the eight bytes that end with it serve every width.
type block []byte

const (
	headerLen  = 5
	longMember = 1<<6 - 1 // in a head, says that the length follows
	lengthLen  = 4
)

var le = binary.LittleEndian

// newBlock returns an empty block with room for size bytes, and what the allocator adds.
func newBlock(size int) block { return slices.Grow(block(nil), size)[:headerLen] }

func scoreWidth(score float64) int {
	return 8 - min(bits.TrailingZeros64(math.Float64bits(score))/16, 3)*2
}

func widthIn(head byte) int { return int(head&3)*2 + 2 }

// size returns the bytes that e takes in a block.
func (e Entry) size() int {
	size := 1 + scoreWidth(e.Score) + len(e.Member)
	if len(e.Member) >= longMember {
		size += lengthLen
	}
	return size
}

func (b block) count() int {
	if b == nil {
		return 0
	}
	return int(le.Uint32(b))
}

func (b block) addToCount(n int) { le.PutUint32(b, uint32(b.count()+n)) }

// prefetch starts loading the start of b, which a walk would wait for a line at a time.
func (b block) prefetch() {
	var room [leafBytes / simd.CacheLine]*byte
	lines := room[:0]
	for at := 0; at < min(len(b), leafBytes); at += simd.CacheLine {
		lines = append(lines, &b[at])
	}
	simd.PrefetchAll(lines)
}

// score returns that of the entry at an offset.
func (b block) score(at int) float64 {
	width := widthIn(b[at])
	dropped := uint(64-8*width) % 64
	return math.Float64frombits(le.Uint64(b[at+width-7:]) >> dropped << dropped)
}

// bounds returns where the entry at an offset has its member, and where the next starts.
func (b block) bounds(at int) (member, next int) {
	head := b[at]
	member = at + 1 + widthIn(head)
	if head>>2 == longMember {
		return member + lengthLen, member + lengthLen + int(le.Uint32(b[member:]))
	}
	return member, member + int(head>>2)
}

// skip returns the offset of the nth entry after the one at an offset.
func (b block) skip(at, n int) int {
	for range n {
		_, at = b.bounds(at)
	}
	return at
}

// find returns the offset, rank and score of a member.
func (b block) find(member []byte) (at, rank int, score float64, found bool) {
	last := len(member) - 1
	for at = headerLen; at < len(b); rank++ {
		start, next := b.bounds(at)
		// Members tend to share a prefix, so the last byte rules most of them out.
		if next-start == len(member) && (last < 0 || b[next-1] == member[last] && string(b[start:next]) == string(member)) {
			return at, rank, b.score(at), true
		}
		at = next
	}
	return 0, 0, 0, false
}

// seek returns the offset and rank of the first entry after a bound.
func (b block) seek(bound *Bound) (at, rank int) {
	for at = headerLen; at < len(b); rank++ {
		member, next := b.bounds(at)
		if score := b.score(at); !(score < bound.score) && (score > bound.score || !bound.follows(b[member:next])) {
			break
		}
		at = next
	}
	return at, rank
}

// walk reports whether yield wants more.
func (b block) walk(from, to int, backward bool, yield func(Entry) bool) bool {
	at := b.skip(headerLen, from)
	if !backward {
		for range to - from {
			member, next := b.bounds(at)
			if !yield(Entry{b[member:next:next], b.score(at)}) {
				return false
			}
			at = next
		}
		return true
	}
	offsets := make([]int32, 0, 128)
	for range to - from {
		offsets = append(offsets, int32(at))
		_, at = b.bounds(at)
	}
	for _, at := range slices.Backward(offsets) {
		if member, next := b.bounds(int(at)); !yield(Entry{b[member:next:next], b.score(int(at))}) {
			return false
		}
	}
	return true
}

// lenWith returns the capacity that b needs to take e.
func (b block) lenWith(e Entry) int { return max(len(b), headerLen) + e.size() }

// insert adds e at an offset. There must be room.
func (b *block) insert(at int, e Entry) {
	old, size := *b, e.size()
	*b = old[:len(old)+size]
	copy((*b)[at+size:], old[at:])
	(*b)[:at].appended(e)
}

// appended returns b, which has the room, with e at its end.
func (b block) appended(e Entry) block {
	width := scoreWidth(e.Score)
	b.addToCount(1)
	b = append(b, byte(min(len(e.Member), longMember)<<2|(width/2-1)))
	b = appendScore(b, e.Score, width)
	if len(e.Member) >= longMember {
		b = le.AppendUint32(b, uint32(len(e.Member)))
	}
	return append(b, e.Member...)
}

// rescore raises the score of the entry at an offset, if that takes no more bytes and leaves
// it short of the next entry.
func (b block) rescore(at int, score float64) (done bool) {
	_, next := b.bounds(at)
	width := widthIn(b[at])
	if done = score > b.score(at) && next < len(b) && score < b.score(next) && scoreWidth(score) <= width; done {
		appendScore(b[:at+1], score, width)
	}
	return done
}

func appendScore(b block, score float64, width int) block {
	for shift := uint(64 - 8*width); shift < 64; shift += 16 {
		b = le.AppendUint16(b, uint16(math.Float64bits(score)>>shift))
	}
	return b
}

// remove deletes n entries from an offset on, and keeps their room.
func (b *block) remove(at, n int) {
	*b = append((*b)[:at], (*b)[b.skip(at, n):]...)
	b.addToCount(-n)
}

// cut is remove and then shrink.
func (b *block) cut(at, n int) {
	b.remove(at, n)
	b.shrink()
}

// shrink gives back memory that is mostly unused.
func (b *block) shrink() {
	const worthKeeping = 128
	if cap(*b) > worthKeeping && len(*b) < cap(*b)/3 {
		*b = slices.Clone(*b)
	}
}
