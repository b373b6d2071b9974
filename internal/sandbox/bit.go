package sandbox

import (
	"fmt"
	"math"
	"math/bits"
)

var bitLibrary = Library{
	"tobit":   func(c Call) int { return c.returnBits(c.bits(1)) },
	"bnot":    func(c Call) int { return c.returnBits(^c.bits(1)) },
	"bswap":   func(c Call) int { return c.returnBits(bits.ReverseBytes32(c.bits(1))) },
	"band":    foldBits(func(a, b uint32) uint32 { return a & b }),
	"bor":     foldBits(func(a, b uint32) uint32 { return a | b }),
	"bxor":    foldBits(func(a, b uint32) uint32 { return a ^ b }),
	"lshift":  shiftBits(func(x uint32, n int) uint32 { return x << n }),
	"rshift":  shiftBits(func(x uint32, n int) uint32 { return x >> n }),
	"arshift": shiftBits(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
	"rol":     shiftBits(bits.RotateLeft32),
	"ror":     shiftBits(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
	"tohex":   toHex,
}

// bits rounds an argument to 32 bits. Adding 2^52 + 2^51 leaves them at the end of the mantissa.
func (c Call) bits(n int) uint32 { return uint32(math.Float64bits(c.Number(n) + (1<<52 + 1<<51))) }

func (c Call) returnBits(x uint32) int { return c.returnInt(int(int32(x))) }

func foldBits(combine func(a, b uint32) uint32) Func {
	return func(c Call) int {
		x := c.bits(1)
		for n := 2; n <= c.GetTop(); n++ {
			x = combine(x, c.bits(n))
		}
		return c.returnBits(x)
	}
}

func shiftBits(shift func(x uint32, n int) uint32) Func {
	return func(c Call) int { return c.returnBits(shift(c.bits(1), int(c.bits(2)%32))) }
}

func toHex(c Call) int {
	x, format, digits := c.bits(1), "%08x", 8
	if c.GetTop() > 1 {
		digits = int(int32(c.bits(2)))
	}
	if digits < 0 {
		format, digits = "%08X", -digits
	}
	return c.ReturnString(fmt.Sprintf(format, x)[8-min(digits, 8):])
}
