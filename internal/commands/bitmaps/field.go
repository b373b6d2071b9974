package bitmaps

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const errFieldType command.Error = "ERR Invalid bitfield type. Use something like i16 u8. " +
	"Note that u64 is not supported but i64 is."

// A field is an integer inside a string. Every value of one fits an int64.
type field struct {
	offset uint32
	signed bool
	width  int
}

// parseField reads a type such as u8, and an offset in bits or, after #, in fields.
func parseField(kind, offset []byte) (f field, err error) {
	if len(kind) == 0 || kind[0] != 'i' && kind[0] != 'u' {
		return f, errFieldType
	}
	signed := kind[0] == 'i'
	width, ok := resp.ParseInt(kind[1:])
	if !ok || width < 1 || width > 64 || width == 64 && !signed {
		return f, errFieldType
	}
	unit := int64(1)
	if len(offset) > 0 && offset[0] == '#' {
		unit, offset = width, offset[1:]
	}
	at, ok := resp.ParseInt(offset)
	if at *= unit; !ok || at < 0 || at > math.MaxUint32 { // the product wraps, as in Redis
		return f, command.ErrBitOffset
	}
	return field{offset: uint32(at), signed: signed, width: int(width)}, nil
}

func (f field) limits() (least, most int64) {
	if f.signed {
		return -1 << (f.width - 1), 1<<(f.width-1) - 1
	}
	return 0, 1<<f.width - 1
}

// wrap returns the value of the field that has the low bits of n.
func (f field) wrap(n int64) int64 {
	unused := 64 - f.width
	if f.signed {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

func (f field) get(bits *bitmap.Bitmap) int64 { return f.wrap(int64(bits.Field(f.offset, f.width))) }

func (f field) set(bits *bitmap.Bitmap, n int64) { bits.SetField(f.offset, f.width, uint64(n)) }

// add returns what becomes of old plus increment in the field.
func (f field) add(old, increment int64) result {
	least, most := f.limits()
	switch sum := old + increment; {
	case increment > 0 && (sum < old || sum > most):
		return result{f.wrap(sum), most, true}
	case increment < 0 && (sum > old || sum < least):
		return result{f.wrap(sum), least, true}
	default:
		return result{wrapped: sum}
	}
}

// assign returns what becomes of n in the field.
func (f field) assign(n int64) result {
	// Redis takes a negative n for a huge one if the field is unsigned, or if its
	// distance from the top of the field overflows.
	if _, most := f.limits(); n < 0 && f.width < 64 && (!f.signed || most-n < 0) {
		return result{f.wrap(n), most, true}
	}
	return f.add(0, n)
}

// A result is a new value for a field.
type result struct {
	wrapped    int64
	saturated  int64 // only if it overflowed
	overflowed bool
}
