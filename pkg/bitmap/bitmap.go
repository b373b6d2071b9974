// Package bitmap implements a byte string that is addressed by bit and that
// compresses itself. Bit 0 is the most significant bit of the first byte, as in
// Redis. Compression is invisible: every method acts as it would on plain bytes.
//
// A short string is flat. A long one is a length and a two-level directory: pages
// of 64 chunks, each of 65,536 bits. The directory is indexed, never searched, and
// stores nothing for zeros. A chunk is one of
//
//	absent  all zero
//	list    the sorted offsets of its set bits
//	packed  its bytes that are not zero, and a flag for each byte
//	dense   8 KiB of plain bytes
//	full    all one
//	cold    in a file
//
// Chunks and pages know their counts, so counting reads bits only at the two ends
// of a range. A dense chunk is the quickest to write, so a list turns dense well
// before it stops saving memory, and a packed chunk at its first change.
// [Bitmap.Repack] gives each its smallest form later. A string that is 2, 5 or 10 %
// full then takes under 0.30, 0.50 or 0.75 of its length.
//
// [Bitmap.Freeze] moves a long string's chunks to a [ColdFile]. Reads then go to the file and
// keep nothing, and a write brings back the chunks that it touches. See [ReadError] for what
// happens if the file fails.
//
// [Combine] applies one operator to several bitmaps. A [Group] answers a [Query] over
// them, and counts retention and frequency, without storing anything on the way.
// A [Timeline] counts rolling actives, lifecycle, cohorts and funnels in the same way.
//
// [Bitmap.MarshalBinary] saves a Bitmap, and [Bitmap.ToRoaring] and [FromRoaring] exchange
// its set bits with other libraries. Like a slice, a Bitmap panics when it is given a range
// of bytes that it does not have; the message says which.
//
// Any number of goroutines may read a Bitmap while none writes it. To read and
// write at once, read a [Bitmap.Clone].
package bitmap

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// MaxLen is the number of bytes that 32-bit offsets reach. Callers enforce it: as
// in Redis, a field that starts at one of the last offsets ends up to 8 bytes later.
const MaxLen = 1 << 29

// Between these lengths, a string takes whichever form suits its contents.
const (
	alwaysFlat = 512
	maxFlat    = 4 * chunkBytes
)

// A Bitmap is a string of bytes. The zero value is empty and ready to use.
// A Bitmap must not be copied except by Clone.
type Bitmap struct {
	flat       []byte
	long       *directory // nil while the string is flat
	recyclable bool       // flat came from newFlat, so nobody else has it
}

// FromBytes returns a Bitmap that holds a copy of p.
func FromBytes(p []byte) *Bitmap {
	if suitsFlat(p) {
		b := newFlat(len(p))
		copy(b.flat, p)
		return b
	}
	return &Bitmap{long: newDirectory(p, maxList)}
}

// suitsFlat reports whether lists would fail to halve p.
func suitsFlat(p []byte) bool {
	if len(p) <= alwaysFlat || len(p) > maxFlat {
		return len(p) <= alwaysFlat
	}
	head := len(p) / 8 // enough to tell, if the string is dense
	count := simd.PopCount(p[:head])
	return 4*count > len(p) || 4*(count+simd.PopCount(p[head:])) > len(p)
}

// Wrap makes b a view of p, without allocating. Writes go to p until b grows.
func (b *Bitmap) Wrap(p []byte) { *b = Bitmap{flat: slices.Clip(p)} }

// Flat returns the bytes of b themselves, if it holds them in one piece. They are
// valid until b next grows or is released.
func (b *Bitmap) Flat() (p []byte, ok bool) { return b.flat, b.long == nil }

// Len returns the length of b in bytes.
func (b *Bitmap) Len() int {
	if b.long != nil {
		return b.long.length
	}
	return len(b.flat)
}

// Size returns about how many bytes of memory b holds, shared or not.
func (b *Bitmap) Size() int {
	if b.long != nil {
		return int(unsafe.Sizeof(*b)) + b.long.size()
	}
	return int(unsafe.Sizeof(*b)) + cap(b.flat)
}

// Grow extends b with zeros until it is at least n bytes long.
func (b *Bitmap) Grow(n int) { b.grow(n, 0) }

// grow is Grow for a caller that is about to overwrite some of the new bytes.
func (b *Bitmap) grow(n, overwritten int) {
	added := n - b.Len()
	switch {
	case added <= 0:
	case b.long != nil:
		b.long.length = n
	case n <= maxFlat && added-overwritten <= max(alwaysFlat, len(b.flat)):
		b.flat = append(b.flat, make([]byte, added)...)
	default:
		*b = Bitmap{long: newDirectory(b.flat, maxList)}
		b.long.length = n
	}
}

// settle flattens a short string whose chunks have outgrown its bytes.
func (b *Bitmap) settle() {
	if d := b.long; d.length <= maxFlat && d.size() > d.length {
		b.flatten()
	}
}

func (b *Bitmap) flatten() {
	flat := b.AppendRange(nil, 0, b.Len())
	b.Release()
	b.flat = flat
}

// Get returns the bit at offset. Bits past the end are zero.
func (b *Bitmap) Get(offset uint32) bool {
	if b.long != nil {
		return b.long.chunk(int(offset / chunkBits)).get(uint16(offset))
	}
	return int(offset/8) < len(b.flat) && b.flat[offset/8]&bitMask(offset) != 0
}

// Set changes the bit at offset and returns what it was. It grows b to hold the
// bit, even if that is zero.
func (b *Bitmap) Set(offset uint32, on bool) (was bool) {
	if n := int(offset/8) + 1; n > b.Len() {
		b.Grow(n)
	}
	if b.long != nil {
		was = b.long.set(offset, on)
		b.settle()
		return was
	}
	return setBit(&b.flat[offset/8], bitMask(offset), on)
}

// Prefetch starts loading the memory that Get or Set will need for offset.
func (b *Bitmap) Prefetch(offset uint32) { simd.Prefetch(b.near(offset)) }

func (b *Bitmap) near(offset uint32) *byte {
	if b.long != nil {
		return b.long.chunk(int(offset / chunkBits)).near(uint16(offset))
	}
	if int(offset/8) < len(b.flat) {
		return &b.flat[offset/8]
	}
	return nil
}

// Clone returns an independent Bitmap with the same contents. The two share their
// chunks until either changes one, and may be used from different goroutines.
// Clone may run while b is being read, but not during a write or another Clone.
func (b *Bitmap) Clone() *Bitmap {
	if b.long != nil {
		return &Bitmap{long: b.long.clone()}
	}
	return FromBytes(b.flat)
}

// CloneRange is Clone for a reader of bytes [from, to) only. The others may read as
// zero, so that the clone does not keep all of a long string in memory.
func (b *Bitmap) CloneRange(from, to int) *Bitmap {
	clone := b.Clone()
	if clone.long != nil {
		clone.long.keep(from/chunkBytes, units(to, chunkBytes))
	}
	return clone
}

// CloneSize returns about how many bytes Clone allocates.
func (b *Bitmap) CloneSize() int {
	if b.long != nil {
		return b.Size() - b.long.pagesSize
	}
	return b.Size()
}

// Release empties b and recycles the memory that no clone shares. Calling it is
// optional, but spares the remaining clones from copying what they change.
func (b *Bitmap) Release() {
	if b.long != nil {
		b.long.release()
	} else if b.recyclable {
		recycleFlat(b.flat)
	}
	*b = Bitmap{}
}
