package zset

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

const (
	leafBytes = 768
	// Long members, such as jobs, get larger leaves, or there would be a node for every two or three.
	longLeafBytes, longLeafCount = 4 * leafBytes, 14
)

// fitsLeaf reports whether so many entries and bytes may share a leaf. A lone entry always may.
func fitsLeaf(count, bytes int) bool {
	return bytes <= leafBytes || count <= longLeafCount && bytes <= longLeafBytes
}

// leafRoom returns the bytes in a full leaf of entries of one size.
func leafRoom(entrySize int) int {
	return max(leafBytes, headerLen+entrySize*min(longLeafCount, (longLeafBytes-headerLen)/entrySize))
}

// isOversized reports whether a leaf has room that entries like its own will never fill.
func (b block) isOversized() bool {
	return cap(b) > longLeafBytes || cap(b) > leafBytes && cap(b) >= 2*leafRoom(len(b)/b.count())
}

// recycledSizes are some of the allocator's own. With more of them, fewer spares would fit.
var recycledSizes = [...]int{leafBytes, 1024, 1280, 1536, 2048, 2304, longLeafBytes}

const belowRecycled = 704 // the allocator's size before those

// spareLeaves hold the first bytes of blocks, by capacity. A queue drops leaves as fast as it starts them.
var spareLeaves [len(recycledSizes)]scratch.Pool[byte]

// newLeaf returns an empty block with room for size bytes.
func newLeaf(size int) block {
	if size <= belowRecycled || size > longLeafBytes {
		return newBlock(size)
	}
	class, _ := slices.BinarySearch(recycledSizes[:], size)
	first := spareLeaves[class].TryGet()
	if first == nil {
		return newBlock(recycledSizes[class])
	}
	b := unsafe.Slice(first, recycledSizes[class])[:headerLen]
	clear(b)
	return b
}

// recycle takes a block that nothing points to any more.
func (b block) recycle() {
	if class, ok := slices.BinarySearch(recycledSizes[:], cap(b)); ok {
		invariants.Poison(b)
		spareLeaves[class].Put(&b[0])
	}
}

// extended returns b, which has the room, with count more entries that are already encoded.
func (b block) extended(entries []byte, count int) block {
	b.addToCount(count)
	return append(b, entries...)
}

// grown returns a new block with the entries of b, and room for size bytes in all.
func (b block) grown(size int) block { return newLeaf(size).extended(b.entries(), b.count()) }

// halves returns two new blocks with the entries of b, which has at least two. They are as
// near in bytes as can be, so that a very long entry ends up alone.
func (b block) halves() (left, right block) {
	count, middle := 1, b.skip(headerLen, 1)
	for next := b.skip(middle, 1); middle+next < headerLen+len(b); next = b.skip(middle, 1) {
		count, middle = count+1, next
	}
	left = newLeaf(middle).extended(b[headerLen:middle], count)
	return left, newLeaf(headerLen+len(b)-middle).extended(b[middle:], b.count()-count)
}

// joined returns a new block with the entries of b and then those of next.
func (b block) joined(next block) block {
	return b.grown(len(b)+len(next.entries())).extended(next.entries(), next.count())
}

func (b block) entries() []byte { return b[min(headerLen, len(b)):] }
