package sandbox

import lua "github.com/yuin/gopher-lua"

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
		p.reserve(usualEncoding)
		for n := range c.GetTop() {
			p.value(c.Get(n+1), 0)
		}
		return c.ReturnString(p.String())
	},
	"unpack":       func(c Call) int { return unpackSome(c, 0, 0) },
	"unpack_one":   func(c Call) int { return unpackSome(c, 1, c.integerOr(2, 0)) },
	"unpack_limit": func(c Call) int { return unpackSome(c, c.integer(2), c.integerOr(3, 0)) },
}
