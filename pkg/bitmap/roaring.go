package bitmap

import (
	"errors"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
)

const (
	// containerSize is about what a Roaring container or a chunk costs besides its contents.
	containerSize = 128
	// bitsPerYield are converted to Roaring between two calls of Group.Yield.
	bitsPerYield = 8 * chunkBits
)

// The errors of reading and writing Roaring.
var (
	ErrNotRoaring   = errors.New("bitmap: not in the portable 32-bit Roaring format")
	ErrRoaringRange = errors.New("bitmap: a set bit lies past the 32-bit offsets that Roaring holds")
)

// ToRoaring returns the offsets of the set bits in the portable 32-bit Roaring format,
// which libraries in most languages read. That format does not keep Len. The only
// error is [ErrRoaringRange], for a Bitmap that is longer than [MaxLen].
func (b *Bitmap) ToRoaring() ([]byte, error) { return b.toRoaring(func() {}) }

// ToRoaring is [Bitmap.ToRoaring] of the bitmap at index, with calls of Yield on the way.
func (g Group) ToRoaring(index int) ([]byte, error) { return g.Bitmaps[index].toRoaring(g.yield) }

// ToRoaringSize returns about the most memory that ToRoaring allocates.
func (b *Bitmap) ToRoaringSize() (size int) {
	const copies = 4 // the containers and the encoding, each as it grows
	for _, count := range b.Chunks {
		size += containerSize + copies*min(2*(count%chunkBits), chunkBytes)
	}
	return size
}

func (b *Bitmap) toRoaring(yield func()) ([]byte, error) {
	if b.CountRange(8*MaxLen, 8*b.Len()) > 0 {
		return nil, ErrRoaringRange
	}
	return b.encodeRoaring(yield)
}

// encodeRoaring leaves out the bits past MaxLen.
func (b *Bitmap) encodeRoaring(yield func()) ([]byte, error) {
	set, converted := roaring.New(), 0
	var offsets []uint16
	var ids []uint32
	for index, count := range b.Chunks {
		base := uint64(index) * chunkBits
		if base > math.MaxUint32 {
			break
		}
		if count == chunkBits {
			set.AddRange(base, base+chunkBits)
			continue
		}
		offsets, ids = b.AppendOffsets(offsets[:0], index), ids[:0]
		for _, offset := range offsets {
			ids = append(ids, uint32(base)+uint32(offset))
		}
		set.AddMany(ids)
		if converted += count; converted >= bitsPerYield {
			converted = 0
			yield()
		}
	}
	set.RunOptimize()
	return set.ToBytes()
}

// FromRoaring returns the Bitmap of a set in the portable 32-bit Roaring format, or
// [ErrNotRoaring]. The Bitmap ends with the byte of its last set bit.
//
// A few bytes of runs can stand for a dense chunk, so a result may be several hundred
// times as large as data. To know its size beforehand, use [ParseRoaring].
func FromRoaring(data []byte) (*Bitmap, error) {
	parsed, err := ParseRoaring(data)
	if err != nil {
		return nil, err
	}
	return parsed.Bitmap(), nil
}

// A Roaring is data that [ParseRoaring] has checked, and that is not yet a Bitmap.
type Roaring struct{ set roaring.Bitmap }

// ParseRoaring is the first half of [FromRoaring]. The result refers to data, which
// must not change while it is in use.
func ParseRoaring(data []byte) (*Roaring, error) {
	r := new(Roaring)
	if read, err := r.set.FromBuffer(data); err != nil || read != int64(len(data)) || r.set.Validate() != nil {
		return nil, ErrNotRoaring
	}
	return r, nil
}

// BitmapSize returns about how many bytes Bitmap allocates.
func (r *Roaring) BitmapSize() (size int) {
	for ids := r.set.Iterator(); ids.HasNext(); {
		base := uint64(ids.PeekNext()) / chunkBits * chunkBits
		size += containerSize + PackedChunkSize(int(r.set.CardinalityInRange(base, base+chunkBits)))
		if base+chunkBits > math.MaxUint32 {
			break
		}
		ids.AdvanceIfNeeded(uint32(base + chunkBits))
	}
	return size
}

// Bitmap returns the set as a new Bitmap, which shares nothing with the data.
func (r *Roaring) Bitmap() *Bitmap {
	b := rangeBuilder{bits: new(Bitmap)}
	for from, to := range r.set.Ranges() {
		b.add(int(from), int(to))
	}
	b.flush()
	return b.bits
}

// A rangeBuilder makes a bitmap from ranges in increasing order, a chunk at a time.
type rangeBuilder struct {
	bits  *Bitmap
	chunk [chunkBytes]byte
	index int
	used  int // bytes of chunk
}

func (b *rangeBuilder) add(from, to int) {
	for from < to {
		if index := from / chunkBits; index != b.index {
			b.flush()
			b.index = index
		}
		at, n := from%chunkBits/8, min(to-from, 8-from%8)
		if whole := min((to-from)/8, len(b.chunk)-at); n == 8 {
			b.chunk[at] = 0xff
			for done := 1; done < whole; done *= 2 {
				copy(b.chunk[at+done:at+whole], b.chunk[at:at+done])
			}
			from, b.used = from+8*whole, at+whole
			continue
		}
		b.chunk[at] |= 0xff << (8 - n) >> (from % 8)
		from, b.used = from+n, at+1
	}
}

func (b *rangeBuilder) flush() {
	b.bits.SetRange(b.index*chunkBytes, b.chunk[:b.used])
	clear(b.chunk[:b.used])
	b.used = 0
}
