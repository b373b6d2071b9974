package bitmap

import (
	"iter"
	"slices"
	"sort"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// lookahead is how many offsets' cache misses overlap.
const lookahead = 16

// prefetching yields the offsets, each some time after it has been prefetched.
func (b *Bitmap) prefetching(offsets []uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		var lines [lookahead]*byte
		for due, rest := offsets[:0], offsets; len(due)+len(rest) > 0; {
			next := rest[:min(len(rest), lookahead)]
			for i, offset := range next {
				lines[i] = b.near(offset)
			}
			simd.PrefetchAll(lines[:len(next)])
			for _, offset := range due {
				if !yield(offset) {
					return
				}
			}
			due, rest = next, rest[len(next):]
		}
	}
}

// GetAll calls visit with the bit at each of the offsets. It is quicker than Get for many.
func (b *Bitmap) GetAll(offsets []uint32, visit func(on bool)) {
	if b.Cold() != nil {
		b.getAllCold(offsets, visit)
		return
	}
	for offset := range b.prefetching(offsets) {
		visit(b.Get(offset))
	}
}

// getAllCold goes through the offsets in increasing order, so that it reads each chunk once.
func (b *Bitmap) getAllCold(offsets []uint32, visit func(on bool)) {
	sorted, reader, loaded := slices.Sorted(slices.Values(offsets)), coldReader{longest: chunkBytes}, -1
	var c *chunk
	set := slices.DeleteFunc(sorted, func(offset uint32) bool {
		if index := int(offset / chunkBits); index != loaded {
			c, loaded = reader.load(b.long.page(index/pageChunks), uint(index)), index
		}
		return !c.get(uint16(offset))
	})
	for _, offset := range offsets {
		_, on := slices.BinarySearch(set, offset)
		visit(on)
	}
}

// SetAll sets or clears the bits at the offsets, and returns how many changed.
// It grows b only to set a bit.
func (b *Bitmap) SetAll(offsets []uint32, on bool) (changed int) {
	for offset := range b.prefetching(offsets) {
		if d := b.long; d != nil && d.length > max(maxFlat, int(offset/8)) { // it neither grows nor settles
			changed += oneIf(d.set(offset, on) != on)
		} else if on || int(offset/8) < b.Len() {
			changed += oneIf(b.Set(offset, on) != on)
		}
	}
	return changed
}

// SetAllSize returns about the most memory that changing n bits adds to b, if it is
// then length bytes long.
func (b *Bitmap) SetAllSize(n, length int) int {
	// A chunk turns dense only once it has more than maxBusyList bits.
	data := min(n*chunkBytes, chunkBytes/maxBusyList*(b.Count()+n))
	headers := min(n, units(length, chunkBytes)) * (pageHeaderSize + 2*chunkHeaderSize)
	return max(0, min(data, length+chunkBytes-b.Size())) + headers
}

// Streak returns the length of the run of set bits that ends at offset.
func (b *Bitmap) Streak(offset uint32) int {
	end := int(offset) + 1
	broken := func(n int) bool { return b.CountRange(end-n, end) < n }
	tooLong := 1
	for !broken(tooLong) {
		tooLong *= 2
	}
	return sort.Search(tooLong, broken) - 1
}

// Offsets yields the offsets in [from, to) and inside the string whose bit equals on.
func (b *Bitmap) Offsets(on bool, from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		from, to := b.clamp(from, to)
		room := newBlock()
		defer room.recycle()
		for at := b.Find(on, from, to); at >= 0; {
			// One span serves the rest of the chunk, which may have to be unpacked for it.
			span, _ := b.Span(at/8, units(to, 8), room[:])
			base := at - at%8
			end := min(to-base, 8*len(span))
			for i := at - base; i >= 0; i = findBit(span, on, i+1, end) {
				if !yield(base + i) {
					return
				}
			}
			at = b.Find(on, base+end, to)
		}
	}
}
