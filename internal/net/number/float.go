// Package number reads and prints floating-point numbers exactly as Redis does with C's library.
package number

import (
	"errors"
	"math"
	"math/big"
)

// Redis increments in x86's long double, and the digits that it stores depend on that.
const (
	floatPrecision = 64
	maxFloatExp    = 16384  // every finite value is below two to this power
	minFloatExp    = -16445 // the least positive value is two to this power
	floatDecimals  = 17

	// MaxFloatLen is the length of the longest text that can be a Float.
	MaxFloatLen = 5<<10 - 1
)

// Why AddFloats failed. Each command has its own words for these.
var (
	ErrFloatIncrement = errors.New("the increment is not a float")
	ErrFloatValue     = errors.New("the value is not a float")
	ErrFloatOverflow  = errors.New("the sum is not finite")
)

// AddFloats returns the text of value plus increment. Pass "0" for a missing value.
func AddFloats(value, increment []byte) ([]byte, error) {
	by, ok := ParseFloat(increment)
	if !ok {
		return nil, ErrFloatIncrement
	}
	old, ok := ParseFloat(value)
	if !ok {
		return nil, ErrFloatValue
	}
	sum, finite := old.Add(by)
	if !finite {
		return nil, ErrFloatOverflow
	}
	return sum.Text(), nil
}

// A Float is a long double other than NaN. It never changes.
type Float struct{ n *big.Float }

func newFloat() *big.Float { return new(big.Float).SetPrec(floatPrecision) }

// ZeroFloat returns zero.
func ZeroFloat() Float { return Float{newFloat()} }

// MaxFloat returns the greatest finite Float.
func MaxFloat() Float {
	return Float{newFloat().SetMantExp(newFloat().SetUint64(math.MaxUint64), maxFloatExp-floatPrecision)}
}

// Neg returns f with the other sign.
func (f Float) Neg() Float { return Float{newFloat().Neg(f.n)} }

// IsInf reports whether f is infinite.
func (f Float) IsInf() bool { return f.n.IsInf() }

// Cmp returns -1, 0 or 1 as f is less than, equal to or greater than g.
func (f Float) Cmp(g Float) int { return f.n.Cmp(g.n) }

// Add returns f plus g, which means nothing unless it is finite.
func (f Float) Add(g Float) (sum Float, finite bool) {
	if f.IsInf() || g.IsInf() {
		return f, false
	}
	n := newFloat().Add(f.n, g.n)
	return Float{n}, n.MantExp(nil) <= maxFloatExp
}
