package codec

import (
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// A Walker visits the elements of one of Redis's packed encodings, with integers in
// decimal, and reports whether all of it is sound. An element is valid during its visit.
type Walker func(data []byte, visit func(element []byte)) bool

// ParseInt returns the integer that an element spells, if a Walker could have spelled it so.
func ParseInt(element []byte) (n int64, ok bool) { return resp.ParseInt(element) }

// BadPacked is the problem of data that a Walker finds unsound.
const BadPacked = "malformed packed encoding"

// PackedEntries reads a string that must hold whole entries of width elements, and counts them.
func (d *Decoder) PackedEntries(walk Walker, width int) (data []byte, count int) {
	data, elements := d.String(&d.Text), 0
	d.Check(walk(data, func([]byte) { elements++ }) && elements%width == 0, BadPacked)
	return data, elements / width
}

const (
	endMark  = 0xff
	longMark = 0xfe // in a ziplist or zipmap, a length of four bytes follows
)

// A cursor reads packed data. Past the end it is broken, and reads zeros.
type cursor struct {
	rest   []byte
	broken bool
	digits [len("-9223372036854775808")]byte
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.broken = nil, true
		return zeros[:min(n, 8)]
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) byte() int {
	if len(c.rest) == 0 {
		c.broken = true
		return 0
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return int(b)
}

func (c *cursor) uint16() int { return int(le.Uint16(c.take(2))) }
func (c *cursor) uint32() int { return int(le.Uint32(c.take(4))) }

func (c *cursor) require(sound bool) { c.broken = c.broken || !sound }

// more reports whether an element follows, rather than the end mark.
func (c *cursor) more() bool { return !c.broken && len(c.rest) > 0 && c.rest[0] != endMark }

// ended reports whether all was sound, and only the end mark remains.
func (c *cursor) ended() bool { return !c.broken && len(c.rest) == 1 }

func (c *cursor) spell(n int64) []byte     { return strconv.AppendInt(c.digits[:0], n, 10) }
func (c *cursor) integer(width int) []byte { return c.spell(Signed(c.take(width))) }

func (c *cursor) shortOrLong() int {
	n := c.byte()
	if c.require(n != endMark); n == longMark {
		return c.uint32()
	}
	return n
}

// Intset walks a width and a count, of four bytes each, and then increasing integers.
func Intset(data []byte, visit func([]byte)) bool {
	c := cursor{rest: data}
	width, count := c.uint32(), c.uint32()
	c.require((width == 2 || width == 4 || width == 8) && len(c.rest) == width*count)
	for i, previous := 0, int64(0); i < count && !c.broken; i++ {
		n := Signed(c.take(width))
		c.require(i == 0 || n > previous)
		visit(c.spell(n))
		previous = n
	}
	return !c.broken
}

// Zipmap walks a count of one byte, pairs, and the end mark. A pair is
//
//	length, field, length, the length of the padding, value, padding
func Zipmap(data []byte, visit func([]byte)) bool {
	c := cursor{rest: data}
	declared, count := c.byte(), 0
	for ; c.more(); count++ {
		visit(c.take(c.shortOrLong()))
		length, padding := c.shortOrLong(), c.byte()
		visit(c.take(length))
		c.take(padding)
	}
	return c.ended() && (count == declared || declared == longMark)
}

// Ziplist walks a ziplist: its size and the offset of its last element in four bytes each, a count
// in two, elements, and the end mark. Each element starts with the size of the one before.
func Ziplist(data []byte, visit func([]byte)) bool {
	c := cursor{rest: data}
	size, tail, declared := c.uint32(), c.uint32(), c.uint16()
	count, previous := 0, 0
	for ; c.more(); count++ {
		before := len(c.rest)
		c.require(c.shortOrLong() == previous)
		visit(c.ziplistElement())
		previous = before - len(c.rest)
	}
	return c.ended() && size == len(data) && tail == size-1-previous && countAgrees(count, declared)
}

func countAgrees(count, declared int) bool { return count == declared || declared == math.MaxUint16 }

var ziplistWidths = map[int]int{0xfe: 1, 0xc0: 2, 0xf0: 3, 0xd0: 4, 0xe0: 8}

func (c *cursor) ziplistElement() []byte {
	switch first := c.byte(); {
	case first < 0x40:
		return c.take(first)
	case first < 0x80:
		return c.take(first&0x3f<<8 | c.byte())
	case first < 0xc0:
		return c.take(int(be.Uint32(c.take(4))))
	case first > 0xf0 && first < 0xfe:
		return c.spell(int64(first - 0xf1))
	case ziplistWidths[first] != 0:
		return c.integer(ziplistWidths[first])
	}
	c.broken = true
	return nil
}

// Listpack walks a listpack: its size in four bytes, a count in two, elements, and the end mark.
// Each element is followed by its own size.
func Listpack(data []byte, visit func([]byte)) bool { return ListpackInRuns(data, visit, nil) }

// ListpackInRuns lets takeRun, if set, check and take as many elements at once as it likes.
func ListpackInRuns(data []byte, visit func([]byte), takeRun func(entries []byte) (size, count int)) bool {
	c := cursor{rest: data}
	size, declared, count := c.uint32(), c.uint16(), 0
	for ; c.more(); count++ {
		before := len(c.rest)
		visit(c.listpackElement())
		if c.backLength(before - len(c.rest)); takeRun != nil {
			size, taken := takeRun(c.rest)
			c.rest, count = c.rest[size:], count+taken
		}
	}
	return c.ended() && size == len(data) && countAgrees(count, declared)
}

var listpackWidths = [...]int{2, 3, 4, 8}

func (c *cursor) listpackElement() []byte {
	switch first := c.byte(); {
	case first < 0x80:
		return c.spell(int64(first))
	case first < 0xc0:
		return c.take(first & 0x3f)
	case first < 0xe0:
		return c.spell(int64(int16(first<<8|c.byte()) << 3 >> 3))
	case first < 0xf0:
		return c.take(first&0x0f<<8 | c.byte())
	case first == 0xf0:
		return c.take(c.uint32())
	case first <= 0xf4:
		return c.integer(listpackWidths[first-0xf1])
	}
	c.broken = true
	return nil
}

// backLength checks a size in groups of seven bits, of which all but the first are
// flagged. Redis puts an empty group before a size that exactly fills its groups.
func (c *cursor) backLength(want int) {
	size := c.byte()
	if size == want && size < 0x80 {
		return
	}
	c.require(size < 0x80 && (size > 0 || want >= 1<<14-1 && want&(want+1) == 0))
	for groups := 1; size < want && !c.broken; groups++ {
		group := c.byte()
		c.require(group >= 0x80 && groups < 5)
		size = size<<7 | group&0x7f
	}
	c.require(size == want)
}
