package sandbox

import (
	"iter"
	"math"
	"math/bits"
	"strings"
)

var structLibrary = Library{"pack": structPack, "unpack": structUnpack, "size": structSize}

const maxIntegerSize = 32

// A field is one item of a struct's format.
type field struct {
	kind      byte
	size      int
	alignment int
	bigEndian bool
}

var fieldSizes = map[byte]int{
	'b': 1, 'B': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'x': 1, 'c': 1, 's': 0,
}

// fields yields the items of the format, which is the first argument.
func fields(c Call) iter.Seq[field] {
	format := c.String(1)
	number := func(absent int) int {
		digits := format[:len(format)-len(strings.TrimLeft(format, "0123456789"))]
		if format = format[len(digits):]; digits == "" {
			return absent
		}
		if len(digits) > 10 || decimal(digits) > math.MaxInt32 {
			c.Fail("integral size overflow")
		}
		return decimal(digits)
	}
	return func(yield func(field) bool) {
		for f := (field{alignment: 1}); format != ""; c.Work(1) {
			f.kind, format = format[0], format[1:]
			size, isField := fieldSizes[f.kind]
			switch f.kind {
			case '<', '>':
				f.bigEndian = f.kind == '>'
			case '!':
				if f.alignment = number(8); bits.OnesCount(uint(f.alignment)) != 1 {
					c.Fail("alignment %d is not a power of 2", f.alignment)
				}
			case 'c':
				size = number(size)
			case 'i', 'I':
				if size = number(size); size > maxIntegerSize {
					c.Fail("integral size %d is larger than limit of %d", size, maxIntegerSize)
				}
			default:
				if !isField && f.kind != ' ' {
					c.require(false, 1, "invalid format option '"+string(f.kind)+"'")
				}
			}
			if f.size = size; isField && !yield(f) {
				return
			}
		}
	}
}

// padding returns the bytes that align the field, if it would start at offset.
func (f field) padding(offset int) int {
	if f.size == 0 || f.kind == 'c' {
		return 0
	}
	unit := min(f.size, f.alignment)
	return (unit - offset&(unit-1)) & (unit - 1)
}

// shift returns the place in the number of the field's byte i.
func (f field) shift(i int) int {
	if f.bigEndian {
		i = f.size - 1 - i
	}
	return 8 * i
}

func (f field) write(b *builder, word uint64) {
	for i := range f.size {
		b.addBytes(byte(word >> f.shift(i)))
	}
}

func (f field) read(data string) float64 {
	var word uint64
	for i := range f.size {
		word |= uint64(data[i]) << f.shift(i)
	}
	switch spare := max(64-8*f.size, 0); {
	case f.kind == 'f':
		return float64(math.Float32frombits(uint32(word)))
	case f.kind == 'd':
		return math.Float64frombits(word)
	case f.kind >= 'a':
		return float64(int64(word<<spare) >> spare)
	}
	return float64(word)
}

func structPack(c Call) int {
	b, n := builder{c: c}, 1
	for f := range fields(c) {
		if b.addBytes(make([]byte, f.padding(b.Len()))...); f.kind != 'x' {
			n++
		}
		switch f.kind {
		case 'x':
			b.addBytes(0)
		case 'f':
			f.write(&b, uint64(math.Float32bits(float32(c.Number(n)))))
		case 'd':
			f.write(&b, math.Float64bits(c.Number(n)))
		case 's':
			b.add(c.String(n), "\x00")
		case 'c':
			text := c.String(n)
			if c.require(len(text) >= f.size, n+1, "string too short"); f.size > 0 {
				text = text[:f.size]
			}
			b.add(text)
		default:
			f.write(&b, unsigned(c.Number(n)))
		}
	}
	return c.ReturnString(b.String())
}

func structUnpack(c Call) int {
	data, offset, arguments := c.String(2), c.integerOr(3, 1)-1, c.GetTop()
	c.require(offset >= 0, 3, "offset must be 1 or greater")
	for f := range fields(c) {
		if offset += f.padding(offset); f.kind == 'c' && f.size == 0 {
			size, ok := AsNumber(c.Get(-1))
			if !ok || c.GetTop() == arguments {
				c.Fail("format 'c0' needs a previous size")
			}
			c.Pop(1)
			f.size = int(min(unsigned(size), math.MaxInt/2))
		}
		c.require(offset+f.size <= len(data), 2, "data string too short")
		switch f.kind {
		case 'x':
		case 'c':
			c.ReturnString(data[offset : offset+f.size])
		case 's':
			text, _, found := strings.Cut(data[offset:], "\x00")
			if !found {
				c.Fail("unfinished string in data")
			}
			c.ReturnString(text)
			f.size = len(text) + 1
		default:
			c.ReturnNumber(f.read(data[offset:]))
		}
		offset += f.size
	}
	c.returnInt(offset + 1)
	return c.GetTop() - arguments
}

func structSize(c Call) int {
	size := 0
	for f := range fields(c) {
		c.require(f.kind != 's', 1, "option 's' has no fixed size")
		c.require(f.kind != 'c' || f.size > 0, 1, "option 'c0' has no fixed size")
		size += f.padding(size) + f.size
	}
	return c.returnInt(size)
}
