// Package cmath has the functions of package math that must agree with a C library's.
//
// Go's are often off in the last bit, even where the true result is a whole number, which floor
// and ceil then show. C libraries nearly always give the double that is closest to the true
// result. So these work with about 80 bits, and round once.
package cmath

import "math"

// A wide is the number hi + lo, where hi is the closest double. This is known as double-double.
type wide struct{ hi, lo float64 }

var one = wide{hi: 1}

// sum returns a + b exactly.
func sum(a, b float64) wide {
	hi := a + b
	fromB := hi - a
	return wide{hi, (a - (hi - fromB)) + (b - fromB)}
}

// product returns a × b exactly.
func product(a, b float64) wide {
	hi := float64(a * b) // the conversion keeps the compiler from fusing it with a later addition
	return wide{hi, math.FMA(a, b, -hi)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) sub(b wide) wide { return a.add(b.neg()) }

func (a wide) mul(b wide) wide {
	p := product(a.hi, b.hi)
	return sum(p.hi, p.lo+(a.hi*b.lo+a.lo*b.hi))
}

func (a wide) times(x float64) wide { return a.mul(wide{hi: x}) }

func (a wide) div(b wide) wide {
	guess := a.hi / b.hi
	return sum(guess, a.sub(b.times(guess)).hi/b.hi)
}

func (a wide) sqrt() wide {
	guess := math.Sqrt(a.hi)
	if guess == 0 {
		return wide{}
	}
	return sum(guess, a.sub(product(guess, guess)).hi/(2*guess))
}

// A series is the first coefficients of a power series.
type series []wide

// newSeries returns n coefficients. The first is one, and ratio gives each other from the one before.
func newSeries(n int, ratio func(i float64) (numerator, denominator float64)) series {
	s := series{one}
	for i := 1; i < n; i++ {
		numerator, denominator := ratio(float64(i))
		s = append(s, s[i-1].times(numerator).div(wide{hi: denominator}))
	}
	return s
}

// at needs an x so small that doubles are precise enough for all but the first terms.
func (s series) at(x wide) (total wide) {
	const wideTerms = 8
	for i := len(s) - 1; i >= wideTerms; i-- {
		total.hi = total.hi*x.hi + s[i].hi
	}
	for i := wideTerms - 1; i >= 0; i-- {
		total = total.mul(x).add(s[i])
	}
	return total
}

// ordinary reports whether x is finite and not zero. For the rest, package math follows C.
func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }
