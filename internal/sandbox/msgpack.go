package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

const (
	// maxPackDepth is where Redis packs nil for a table, which ends cycles.
	maxPackDepth = 16
	// maxDepth bounds the nesting of JSON and of what is unpacked.
	maxDepth = 4000
)

// MessagePack's tags. Where one has several sizes, the wider ones follow it.
const (
	tagSmallMap, tagSmallArray, tagSmallString = 0x80, 0x90, 0xa0
	tagNil, tagFalse, tagTrue                  = 0xc0, 0xc2, 0xc3
	tagFloat32, tagFloat64                     = 0xca, 0xcb
	tagUint8, tagInt8, tagString8              = 0xcc, 0xd0, 0xd9
	tagArray16, tagMap16, tagNegative          = 0xdc, 0xde, 0xe0
)

var msgpackLibrary = Library{
	"_NAME": lua.LString("cmsgpack"), "_VERSION": lua.LString("lua-cmsgpack 0.4.0"),
	"pack": func(c Call) int {
		c.require(c.GetTop() > 0, 0, "MessagePack pack needs input.")
		p := packer{builder{c: c}}
		for n := range c.GetTop() {
			p.value(c.Get(n+1), 0)
		}
		return c.ReturnString(p.String())
	},
	"unpack":       func(c Call) int { return unpackSome(c, 0, 0) },
	"unpack_one":   func(c Call) int { return unpackSome(c, 1, c.integerOr(2, 0)) },
	"unpack_limit": func(c Call) int { return unpackSome(c, c.integer(2), c.integerOr(3, 0)) },
}

type packer struct{ builder }

func (p *packer) tagged(tag byte, size int, word uint64) {
	p.addBytes(tag)
	field{size: size, bigEndian: true}.write(&p.builder, word)
}

// narrowest writes word in the least of the sizes, from the given one, that holds magnitude.
func (p *packer) narrowest(tag byte, size int, magnitude, word uint64) {
	for ; size < 8 && magnitude>>(8*size) != 0; size *= 2 {
		tag++
	}
	p.tagged(tag, size, word)
}

func (p *packer) header(n int, small byte, smallLimit int, tag byte, size int) {
	if n < smallLimit {
		p.addBytes(small | byte(n))
	} else {
		p.narrowest(tag, size, uint64(n), uint64(n))
	}
}

func (p *packer) value(value lua.LValue, depth int) {
	p.c.Work(1)
	switch v := value.(type) {
	case lua.LString:
		p.header(len(v), tagSmallString, 32, tagString8, 1)
		p.add(string(v))
	case lua.LNumber:
		p.number(float64(v))
	case lua.LBool:
		if v {
			p.addBytes(tagTrue)
		} else {
			p.addBytes(tagFalse)
		}
	case *lua.LTable:
		p.table(v, depth+1)
	default:
		p.addBytes(tagNil)
	}
}

func (p *packer) number(x float64) {
	switch n := Truncate(x); {
	case float64(n) != x && float64(float32(x)) == x:
		p.tagged(tagFloat32, 4, uint64(math.Float32bits(float32(x))))
	case float64(n) != x:
		p.tagged(tagFloat64, 8, math.Float64bits(x))
	case n >= -32 && n < 128:
		p.addBytes(byte(n))
	case n > 0:
		p.narrowest(tagUint8, 1, uint64(n), uint64(n))
	default:
		p.narrowest(tagInt8, 1, uint64(^n)<<1, uint64(n))
	}
}

func (p *packer) table(t *lua.LTable, depth int) {
	if depth > maxPackDepth {
		p.addBytes(tagNil)
		return
	}
	if count, greatest := p.c.shape(t); count == greatest {
		p.header(count, tagSmallArray, 16, tagArray16, 2)
		for i := range count {
			p.value(Element(t, i+1), depth)
		}
	} else {
		p.header(count, tagSmallMap, 16, tagMap16, 2)
		for key, value := range p.c.Pairs(t) {
			p.value(key, depth)
			p.value(value, depth)
		}
	}
}

// shape returns the number of keys in t and the greatest, which is -1 unless all are positive integers.
func (c Call) shape(t *lua.LTable) (count, greatest int) {
	for key := range c.Pairs(t) {
		count++
		if n, _ := key.(lua.LNumber); greatest >= 0 && n >= 1 && n == lua.LNumber(Truncate(float64(n))) {
			greatest = max(greatest, int(n))
		} else {
			greatest = -1
		}
	}
	return count, greatest
}

// unpackSome returns up to limit values, after the offset of the next. With neither
// limit nor offset, it returns just all the values.
func unpackSome(c Call, limit, offset int) int {
	data, all := c.String(1), limit == 0 && offset == 0
	if limit < 0 || offset < 0 {
		c.Fail("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	} else if offset > len(data) {
		c.Fail("Start offset %d greater than input length %d.", offset, len(data))
	}
	u := unpacker{c, data[offset:]}
	for c.SetTop(0); u.rest != "" && (all || c.GetTop() < limit); {
		c.Push(u.value(0))
	}
	if offset = len(data) - len(u.rest); u.rest == "" {
		offset = -1
	}
	if !all {
		c.Insert(lua.LNumber(offset), 1)
	}
	return c.GetTop()
}

type unpacker struct {
	c    Call
	rest string
}

func (u *unpacker) take(n int) (taken string) {
	if n > len(u.rest) {
		u.c.Fail("Missing bytes in input.")
	}
	taken, u.rest = u.rest[:n], u.rest[n:]
	return taken
}

func (u *unpacker) number(kind byte, size int) float64 {
	return field{kind: kind, size: size, bigEndian: true}.read(u.take(size))
}

func (u *unpacker) value(depth int) lua.LValue {
	if depth > maxDepth {
		u.c.Fail("stack overflow (MessagePack is nested too deeply)")
	}
	switch tag := u.take(1)[0]; {
	case tag < tagSmallMap || tag >= tagNegative:
		return Number(float64(int8(tag)))
	case tag < tagSmallArray:
		return u.record(int(tag-tagSmallMap), depth)
	case tag < tagSmallString:
		return u.array(int(tag-tagSmallArray), depth)
	case tag < tagNil:
		return lua.LString(u.take(int(tag - tagSmallString)))
	case tag == tagNil:
		return lua.LNil
	case tag == tagFalse || tag == tagTrue:
		return lua.LBool(tag == tagTrue)
	case tag == tagFloat32:
		return Number(u.number('f', 4))
	case tag == tagFloat64:
		return Number(u.number('d', 8))
	case tag-tagUint8 < 4:
		return Number(u.number('I', 1<<(tag-tagUint8)))
	case tag-tagInt8 < 4:
		return Number(u.number('i', 1<<(tag-tagInt8)))
	case tag-tagString8 < 3:
		return lua.LString(u.take(int(u.number('I', 1<<(tag-tagString8)))))
	case tag-tagArray16 < 2:
		return u.array(int(u.number('I', 2<<(tag-tagArray16))), depth)
	case tag-tagMap16 < 2:
		return u.record(int(u.number('I', 2<<(tag-tagMap16))), depth)
	}
	u.c.Fail("Bad data format in input.")
	return nil
}

func (u *unpacker) array(n, depth int) lua.LValue {
	t := u.c.NewArray(min(n, 16))
	for i := range n {
		u.c.SetElement(t, i+1, u.value(depth+1))
	}
	return t
}

func (u *unpacker) record(n, depth int) lua.LValue {
	t := u.c.CreateTable(0, min(n, 16))
	for range n {
		u.c.SetPair(t, u.value(depth+1), u.value(depth+1))
	}
	return t
}
