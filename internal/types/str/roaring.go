package str

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// TypeRoaring is a bitmap of Redis 8.12: its length in bytes, and then a string that holds the offsets
// of its set bits in the portable 64-bit Roaring format:
//
//	8 bytes   the number of buckets, and then for each:
//	4 bytes     the high half of its offsets
//	            the low halves, in the portable 32-bit format
//
// The offsets in a string have 32 bits, so there is at most one bucket, whose high half is zero.
const TypeRoaring = 33

const badRoaring = "malformed Roaring bitmap"

// DecodeRoaring reads a bitmap as the string that has the same bits.
func DecodeRoaring(d *codec.Decoder, item *table.Item) {
	length := d.Number()
	if length > bitmap.MaxLen {
		d.Fail(codec.Unsupported("Roaring bitmap of %d bytes, which is longer than a string can be", length))
	}
	bits := roaringBits(d, d.String(&d.Text))
	if !d.Check(uint64(bits.Len()) <= length, "a Roaring bitmap has bits past its end") {
		return
	}
	if bits.Grow(int(length)); length > table.MaxInline {
		item.Object = packed(bits)
	} else {
		item.Bytes = bits.AppendRange(d.Text[:0], 0, bits.Len())
	}
}

// roaringBits returns an empty bitmap after an error.
func roaringBits(d *codec.Decoder, data []byte) *bitmap.Bitmap {
	const noBuckets, oneBucket = "\x00\x00\x00\x00\x00\x00\x00\x00", "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	if lowHalves, found := bytes.CutPrefix(data, []byte(oneBucket)); found {
		parsed, err := bitmap.ParseRoaring(lowHalves)
		if d.Check(err == nil, badRoaring) && d.Reserve(len(data)+parsed.BitmapSize()) {
			return parsed.Bitmap()
		}
	}
	d.Check(string(data) == noBuckets, badRoaring)
	return new(bitmap.Bitmap)
}
