package sandbox

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/net/resp"
)

const (
	whitespace = " \t\n\v\f\r"
	// precision is the number of digits that Lua shows.
	precision = 14
	// maxIntegerText is longer than any 64-bit integer.
	maxIntegerText = 24
)

var smallNumbers = func() (numbers [256]lua.LValue) {
	for i := range numbers {
		numbers[i] = lua.LNumber(i)
	}
	return numbers
}()

// Number returns x as a value, without allocating if it is a byte's.
func Number(x float64) lua.LValue {
	if small := uint8(x); math.Float64bits(float64(small)) == math.Float64bits(x) {
		return smallNumbers[small]
	}
	return lua.LNumber(x)
}

// Truncate converts as C does on amd64, where whatever does not fit is the least integer.
func Truncate(x float64) int64 {
	if math.Abs(x) < 1<<63 {
		return int64(x)
	}
	return math.MinInt64
}

// AsString returns the text of a string or a number.
func AsString(value lua.LValue) (string, bool) {
	switch v := value.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return formatNumber(float64(v), precision), true
	}
	return "", false
}

// AsNumber returns a number, or the one that a string spells.
func AsNumber(value lua.LValue) (float64, bool) {
	switch v := value.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		if n, ok := resp.ParseInt([]byte(v[:min(len(v), maxIntegerText)])); ok {
			return float64(n), true
		}
		return parseNumber(strings.Trim(string(v), whitespace))
	}
	return 0, false
}

// formatNumber is C's %g.
func formatNumber(x float64, digits int) string {
	if n := Truncate(x); float64(n) == x && n != 0 && math.Abs(x) < math.Pow10(digits) {
		return strconv.FormatInt(n, 10)
	}
	if name := nonFinite(x); name != "" {
		return name
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// nonFinite returns C's name for x, or nothing if x is finite.
func nonFinite(x float64) (name string) {
	switch {
	case math.IsInf(x, 0):
		name = "inf"
	case math.IsNaN(x):
		name = "nan"
	default:
		return ""
	}
	if math.Signbit(x) {
		return "-" + name
	}
	return name
}

// parseNumber is C's strtod, for a whole string.
func parseNumber(text string) (float64, bool) {
	if strings.Contains(text, "_") {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.ContainsAny(text, "xX") {
		x, err = strconv.ParseFloat(text+"p0", 64) // Go requires an exponent
	}
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}
