package number

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// ParseDouble reads a number as Redis does with C's strtod.
func ParseDouble(text []byte) (float64, bool) {
	x, valid, inRange := strtod(text)
	return x, valid && inRange
}

// ParseLooseDouble is ParseDouble as Redis has it for the ends of a range: spaces may come
// first, a zero byte ends the text, nothing means zero, and a number out of range is rounded.
func ParseLooseDouble(text []byte) (float64, bool) {
	if text, _, _ = bytes.Cut(text, []byte{0}); len(text) == 0 {
		return 0, true
	}
	if text[0] <= ' ' {
		text = bytes.TrimLeft(text, " \t\n\v\f\r")
	}
	x, valid, _ := strtod(text)
	return x, valid
}

func strtod(text []byte) (x float64, valid, inRange bool) {
	if n, ok := resp.ParseInt(text); ok {
		return float64(n), true, true
	}
	if x, ok := shortDecimal(text); ok {
		return x, true, true
	}
	number, exponentMarks := string(text), "eE"
	if bytes.IndexByte(text, 'x') >= 0 || bytes.IndexByte(text, 'X') >= 0 {
		if exponentMarks = "pP"; !bytes.ContainsAny(text, exponentMarks) {
			number += "p0" // Go requires it
		}
	}
	x, err := strconv.ParseFloat(number, 64)
	valid = !errors.Is(err, strconv.ErrSyntax) && !math.IsNaN(x) && bytes.IndexByte(text, '_') < 0
	if x != 0 {
		return x, valid, err == nil
	}
	if mark := bytes.IndexAny(text, exponentMarks); mark >= 0 {
		text = text[:mark]
	}
	return x, valid, !bytes.ContainsAny(text, "123456789abcdefABCDEF")
}

// shortDecimal reads digits with a point among them, if they are so few that they and their
// divisor are exact, which leaves one rounding.
func shortDecimal(text []byte) (x float64, ok bool) {
	const mostDigits = 15
	if len(text) < 2 || len(text) > mostDigits+1 {
		return 0, false
	}
	digits, point := int64(0), -1
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	return float64(digits) / math.Pow10(len(text)-1-point), point >= 0
}
