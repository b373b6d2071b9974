package number

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// floatScratch is the exact numbers between a text and a Float.
type floatScratch struct {
	integer big.Int
	exact   big.Float
}

var floatScratches scratch.Pool[floatScratch]

func powerOf(radix, exponent int64) *big.Float {
	return new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(radix), big.NewInt(exponent), nil))
}

var powersOfTen = func() (powers [floatDecimals + 1]*big.Float) {
	for i := range powers {
		powers[i] = powerOf(10, int64(i))
	}
	return powers
}()

// A notation is one of the two in which C's strtold takes a number.
type notation struct {
	base          uint
	mark          byte  // before the exponent
	radix         int64 // that the exponent raises
	powerPerDigit int
}

var decimalNotation, hexNotation = notation{10, 'e', 10, 1}, notation{16, 'p', 2, 4}

// ParseFloat accepts infinity, but not a number that is too large or too small to hold.
func ParseFloat(text []byte) (f Float, ok bool) {
	if n, isInteger := resp.ParseInt(text); isInteger {
		return Float{newFloat().SetInt64(n)}, true
	}
	if len(text) > MaxFloatLen {
		return f, false
	}
	lower := append(make([]byte, 0, 64), text...)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	number, negative := cutSign(lower)
	if digits, isHex := bytes.CutPrefix(number, []byte("0x")); isHex {
		return hexNotation.parse(digits, negative)
	}
	if string(number) == "inf" || string(number) == "infinity" {
		return Float{newFloat().SetInf(negative)}, true
	}
	return decimalNotation.parse(number, negative)
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func (n notation) parse(text []byte, negative bool) (f Float, ok bool) {
	digits, exponent, hasExponent := bytes.Cut(text, []byte{n.mark})
	whole, fraction, _ := bytes.Cut(digits, []byte{'.'})
	power := -int64(n.powerPerDigit * len(fraction))
	if hasExponent {
		if magnitude, _ := cutSign(exponent); len(magnitude) == 0 || len(bytes.TrimLeft(magnitude, "0123456789")) > 0 {
			return f, false
		}
		given, _ := strconv.ParseInt(string(exponent), 10, 32) // clamped if huge
		power += given
	}
	s := floatScratches.Get()
	defer floatScratches.Put(s)
	mantissa := s.integer.SetUint64(0)
	if len(whole)+len(fraction) == 0 || !n.addDigits(mantissa, whole) || !n.addDigits(mantissa, fraction) {
		return f, false
	}
	if mantissa.Sign() == 0 {
		return ZeroFloat(), true
	}
	if max(power, -power) > int64(mantissa.BitLen()-minFloatExp) {
		return f, false
	}
	if negative {
		mantissa.Neg(mantissa)
	}
	return n.scale(s.exact.SetPrec(0).SetInt(mantissa), power)
}

// addDigits writes digits after those of a natural number, and reports whether they are valid.
// Unlike SetString, it takes no signs or underscores, and allocates nothing for each number.
func (n notation) addDigits(number *big.Int, digits []byte) bool {
	const perWord = bits.UintSize/4 - 1
	words := number.Bits()
	for group := range slices.Chunk(digits, perWord) {
		carry, factor := uint(0), uint(1)
		for _, c := range group {
			digit := uint(c - '0')
			if c > '9' {
				digit = uint(c-'a') + 10
			}
			if digit >= n.base {
				return false
			}
			carry, factor = carry*n.base+digit, factor*n.base
		}
		for i, word := range words {
			high, low := bits.Mul(uint(word), factor)
			low, overflow := bits.Add(low, carry, 0)
			words[i], carry = big.Word(low), high+overflow
		}
		if carry != 0 {
			words = append(words, big.Word(carry))
		}
	}
	number.SetBits(words)
	return true
}

// scale returns mantissa × radix^power, rounded once.
func (n notation) scale(mantissa *big.Float, power int64) (f Float, inRange bool) {
	var factor *big.Float
	if magnitude := max(power, -power); n.radix == 10 && magnitude < int64(len(powersOfTen)) {
		factor = powersOfTen[magnitude]
	} else {
		factor = powerOf(n.radix, magnitude)
	}
	if f.n = newFloat(); power < 0 {
		f.n.Quo(mantissa, factor)
	} else {
		f.n.Mul(mantissa, factor)
	}
	exp := f.n.MantExp(nil)
	roundsToZero := exp < minFloatExp || exp == minFloatExp && f.n.MinPrec() == 1
	return f, exp <= maxFloatExp && !roundsToZero
}

// Text spells a finite f with no exponent, up to 17 decimals and no trailing zeros.
func (f Float) Text() []byte {
	s := floatScratches.Get()
	defer floatScratches.Put(s)
	units := s.exact.SetPrec(2*floatPrecision).Mul(f.n, powersOfTen[floatDecimals]) // of the last decimal
	switch wholeBits := units.MantExp(nil); {
	case wholeBits > 0:
		units.SetPrec(uint(wholeBits)).Int(&s.integer) // a tie goes to the even one
	case wholeBits == 0 && units.MinPrec() > 1: // between a half and one
		s.integer.SetUint64(1)
	default:
		return []byte("0")
	}
	text := make([]byte, 0, 48)
	if f.n.Sign() < 0 {
		text = append(text, '-')
	}
	start := len(text)
	text = s.integer.Abs(&s.integer).Append(text, 10)
	if missing := floatDecimals + 1 - len(text[start:]); missing > 0 {
		text = slices.Insert(text, start, bytes.Repeat([]byte("0"), missing)...)
	}
	text = slices.Insert(text, len(text)-floatDecimals, '.')
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}
