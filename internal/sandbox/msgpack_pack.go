package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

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
