package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/base/cmath"
)

func mathLibrary() Library {
	generator := rand48(0x1234ABCD330E)
	library := Library{
		"pi": lua.LNumber(math.Pi), "huge": lua.LNumber(math.Inf(1)),
		"random": generator.roll, "randomseed": generator.seed,
		"min":   extreme(func(x, best float64) bool { return x < best }),
		"max":   extreme(func(x, best float64) bool { return x > best }),
		"ldexp": func(c Call) int { return c.ReturnNumber(math.Ldexp(c.Number(1), c.integer(2))) },
		"frexp": func(c Call) int {
			fraction, exponent := math.Frexp(c.Number(1))
			return c.ReturnNumber(fraction) + c.returnInt(exponent)
		},
		"modf": func(c Call) int {
			whole, fraction := math.Modf(c.Number(1))
			if math.IsInf(whole, 0) { // Go's fraction is NaN
				fraction = 0
			}
			return c.ReturnNumber(whole) + c.ReturnNumber(fraction)
		},
	}
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt, "exp": cmath.Exp, "log": cmath.Log, "log10": cmath.Log10,
		"sin": cmath.Sin, "cos": cmath.Cos, "tan": cmath.Tan, "asin": cmath.Asin, "acos": cmath.Acos, "atan": cmath.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / (math.Pi / 180) },
		"rad": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		library[name] = func(c Call) int { return c.ReturnNumber(f(c.Number(1))) }
	}
	for name, f := range map[string]func(x, y float64) float64{"pow": cmath.Pow, "fmod": math.Mod, "mod": math.Mod, "atan2": cmath.Atan2} {
		library[name] = func(c Call) int { return c.ReturnNumber(f(c.Number(1), c.Number(2))) }
	}
	return library
}

func extreme(beats func(x, best float64) bool) Func {
	return func(c Call) int {
		best := c.Number(1)
		for n := 2; n <= c.GetTop(); n++ {
			if x := c.Number(n); beats(x, best) {
				best = x
			}
		}
		return c.ReturnNumber(best)
	}
}

// rand48 is POSIX's generator, so a seed gives the numbers that it gives in Redis.
type rand48 uint64

func (r *rand48) seed(c Call) int {
	*r = rand48(uint32(c.integer(1)))<<16 | 0x330E
	return 0
}

func (r *rand48) roll(c Call) int {
	*r = (*r*0x5DEECE66D + 0xB) & (1<<48 - 1)
	x, least := float64(*r>>17%math.MaxInt32)/math.MaxInt32, 1
	switch c.GetTop() {
	case 0:
		return c.ReturnNumber(x)
	case 1:
	case 2:
		least = c.integer(1)
	default:
		c.Fail("wrong number of arguments")
	}
	most := c.integer(c.GetTop())
	c.require(least <= most, c.GetTop(), "interval is empty")
	return c.ReturnNumber(math.Floor(x*float64(most-least+1)) + float64(least))
}
