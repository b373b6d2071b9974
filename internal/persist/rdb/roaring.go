package rdb

import (
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A bitmap of Redis 8.12 is its length in bytes, and then a string that holds the offsets
// of its set bits in the portable 64-bit Roaring format:
//
//	8 bytes   the number of buckets, and then for each:
//	4 bytes     the high half of its offsets
//	            the low halves, in the portable 32-bit format
//
// The offsets in a string have 32 bits, so there is at most one bucket, whose high half is zero.
const typeRoaring = 33

const badRoaring = "malformed Roaring bitmap"

// roaring reads a bitmap as the string that has the same bits.
func (d *decoder) roaring(item *table.Item) {
	length := d.number()
	if length > bitmap.MaxLen {
		d.fail(unsupported("Roaring bitmap of %d bytes, which is longer than a string can be", length))
	}
	bits := d.roaringBits(d.string(&d.text))
	if !d.check(uint64(bits.Len()) <= length, "a Roaring bitmap has bits past its end") {
		return
	}
	if bits.Grow(int(length)); length > table.MaxInline {
		item.Object = value.String{Bitmap: bits}
	} else {
		item.Bytes = bits.AppendRange(d.text[:0], 0, bits.Len())
	}
}

// roaringBits returns an empty bitmap after an error.
func (d *decoder) roaringBits(data []byte) *bitmap.Bitmap {
	c := cursor{rest: data}
	buckets := le.Uint64(c.take(8))
	if buckets == 1 && c.uint32() == 0 {
		parsed, err := bitmap.ParseRoaring(c.rest)
		if d.check(err == nil, badRoaring) && d.admit(len(data)+parsed.BitmapSize()) {
			return parsed.Bitmap()
		}
	}
	d.check(buckets == 0 && len(c.rest) == 0 && !c.broken, badRoaring)
	return new(bitmap.Bitmap)
}
