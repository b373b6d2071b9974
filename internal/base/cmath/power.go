package cmath

import "math"

var (
	ln2  = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	ln10 = log(10)

	expSeries = newSeries(19, func(i float64) (float64, float64) { return 1, i })
	// atanhSeries is atanh(x)/x, in powers of x².
	atanhSeries = newSeries(17, func(i float64) (float64, float64) { return 2*i - 1, 2*i + 1 })
)

// maxExponent is a power of e that overflows, and whose reciprocal rounds to zero.
const maxExponent = 750

// Exp returns e to the power x.
func Exp(x float64) float64 { return exp(wide{hi: x}) }

func exp(x wide) float64 {
	if math.IsNaN(x.hi) || math.Abs(x.hi) > maxExponent {
		return math.Exp(x.hi)
	}
	twos := math.Round(x.hi / math.Ln2)
	return math.Ldexp(expSeries.at(x.sub(ln2.times(twos))).hi, int(twos))
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x)
	}
	return log(x).div(ln10).hi
}

// log brings x close to one, where ln x = 2 atanh((x-1)/(x+1)) converges quickly.
func log(x float64) wide {
	x, twos := math.Frexp(x)
	if x < math.Sqrt2/2 {
		x, twos = 2*x, twos-1
	}
	ratio := wide{hi: x - 1}.div(sum(x, 1))
	return atanhSeries.at(ratio.mul(ratio)).mul(ratio).times(2).add(ln2.times(float64(twos)))
}

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	const maxMultiplied, safe = 64, 0x1p15 // the powers of such bases neither overflow nor lose bits
	whole, size := y == math.Trunc(y), math.Abs(x)
	switch {
	case !ordinary(x) || !ordinary(y) || x < 0 && !whole:
		return math.Pow(x, y)
	case whole && y > 0 && y <= maxMultiplied && size > 1/safe && size < safe:
		return multiplied(x, int(y))
	}
	logarithm := log(size)
	exponent := wide{hi: logarithm.hi * y}
	if math.Abs(exponent.hi) <= maxExponent {
		exponent = logarithm.times(y)
	}
	if x < 0 && math.Mod(y, 2) != 0 {
		return -exp(exponent)
	}
	return exp(exponent)
}

// multiplied is a quicker way to the usual powers.
func multiplied(x float64, n int) float64 {
	power := one
	for square := (wide{hi: x}); n > 0; square, n = square.mul(square), n/2 {
		if n%2 == 1 {
			power = power.mul(square)
		}
	}
	return power.hi
}
