package command

import (
	"math"
	"strconv"
	"strings"
)

// ParseDouble reads a number as Redis does with C's strtod.
func ParseDouble(text []byte) (float64, bool) {
	number, exponentMark := strings.ToLower(string(text)), "e"
	if strings.Contains(number, "x") {
		if exponentMark = "p"; !strings.Contains(number, exponentMark) {
			number += "p0" // Go requires it
		}
	}
	x, err := strconv.ParseFloat(number, 64)
	mantissa, _, _ := strings.Cut(number, exponentMark)
	underflowed := x == 0 && strings.ContainsAny(mantissa, "123456789abcdef")
	return x, err == nil && !underflowed && !math.IsNaN(x) && !strings.Contains(number, "_")
}
