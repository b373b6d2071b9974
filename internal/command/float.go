package command

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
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

// The spellings that C's strtold takes, in lower case. The groups are the whole
// part, the fraction and the exponent.
var (
	decimalFloat  = regexp.MustCompile(`^([+-]?\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$`)
	hexFloat      = regexp.MustCompile(`^([+-]?0x[\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$`)
	infiniteFloat = regexp.MustCompile(`^[+-]?inf(?:inity)?$`)
)

// ParseFloat accepts infinity, but not a number that is too large or too small to hold.
func ParseFloat(text []byte) (f Float, ok bool) {
	if len(text) > MaxFloatLen || bytes.ContainsFunc(text, func(r rune) bool { return r > 'z' }) {
		return f, false
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return Float{newFloat().SetInt64(n)}, true
	}
	lower := string(bytes.ToLower(text))
	if parts := decimalFloat.FindStringSubmatch(lower); parts != nil {
		return scaled(parts[1]+parts[2], 10, 10, parts[3], len(parts[2]))
	}
	if parts := hexFloat.FindStringSubmatch(lower); parts != nil {
		return scaled(parts[1]+parts[2], 0, 2, parts[3], 4*len(parts[2]))
	}
	if infiniteFloat.MatchString(lower) {
		return Float{newFloat().SetInf(lower[0] == '-')}, true
	}
	return f, false
}

// scaled returns digits × radix^(exponent − shift), rounded once.
func scaled(digits string, base int, radix int64, exponent string, shift int) (Float, bool) {
	mantissa, ok := new(big.Int).SetString(digits, base)
	if !ok || mantissa.Sign() == 0 {
		return ZeroFloat(), ok
	}
	power, _ := strconv.ParseInt(exponent, 10, 32) // zero if absent, and clamped if huge
	power -= int64(shift)
	magnitude := max(power, -power)
	if magnitude > int64(mantissa.BitLen()-minFloatExp) {
		return Float{}, false
	}
	n, operand := newFloat(), new(big.Float).SetInt(mantissa)
	factor := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(radix), big.NewInt(magnitude), nil))
	if power < 0 {
		n.Quo(operand, factor)
	} else {
		n.Mul(operand, factor)
	}
	exp := n.MantExp(nil)
	roundsToZero := exp < minFloatExp || exp == minFloatExp && n.MinPrec() == 1
	return Float{n}, exp <= maxFloatExp && !roundsToZero
}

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

// Text spells a finite f with no exponent, up to 17 decimals and no trailing zeros.
func (f Float) Text() []byte {
	if f.n.MantExp(nil) < -floatPrecision { // spares working out thousands of decimals
		return []byte("0")
	}
	text := bytes.TrimSuffix(bytes.TrimRight(f.n.Append(nil, 'f', floatDecimals), "0"), []byte("."))
	if string(text) == "-0" {
		return text[1:]
	}
	return text
}

// ReplyFloat writes a finite f as a double, which RESP2 spells as a string.
func (c *Call) ReplyFloat(f Float) {
	if c.Reply.RESP3 {
		c.Reply.Raw("," + string(f.Text()) + "\r\n")
	} else {
		c.Reply.Bulk(f.Text())
	}
}
