package bloom

import "math"

// roundedLog returns the float64 nearest to ln x, for a positive, finite x.
//
// A header records the logarithm of the error rate. math.Log can be one unit
// off in the last place, even for 0.01, while the C library under RedisBloom
// all but always rounds correctly.
func roundedLog(x float64) float64 {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	// ln m = 2·(s + s³/3 + s⁵/5 + …), where s = (m−1)/(m+1) is below 0.18.
	s := quotient(m-1, wide{hi: m}.plus(wide{hi: 1}))
	square := s.times(s)
	var series wide
	for n := 27.0; n > 0; n -= 2 {
		series = series.times(square).plus(quotient(2, wide{hi: n}))
	}
	wideLn2 := wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	return wideLn2.times(wide{hi: float64(exponent)}).plus(series.times(s)).hi
}

// A wide is a number with twice the precision of a float64: lo is what rounding
// it to hi leaves over. The conversions below keep the compiler from fusing
// operations, so that every architecture rounds alike.
type wide struct{ hi, lo float64 }

func normalize(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

func (a wide) plus(b wide) wide {
	sum := a.hi + b.hi
	fromB := sum - a.hi
	return normalize(sum, (a.hi-(sum-fromB))+(b.hi-fromB)+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi)
	return normalize(product, math.FMA(a.hi, b.hi, -product)+float64(a.hi*b.lo)+float64(a.lo*b.hi))
}

func quotient(a float64, b wide) wide {
	q := a / b.hi
	return normalize(q, (math.FMA(-q, b.hi, a)-float64(q*b.lo))/b.hi)
}
