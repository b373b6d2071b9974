package resp

import "math"

// ParseInt reads an integer as Redis does: only its one canonical spelling,
// with no plus sign, spaces or leading zeros.
func ParseInt(text []byte) (int64, bool) {
	const maxDigits = 19
	digits, limit := text, uint64(math.MaxInt64)
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		digits, limit = text[1:], limit+1
	}
	if len(digits) == 0 || len(digits) > maxDigits || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var n uint64
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	if n > limit {
		return 0, false
	}
	if negative {
		n = -n
	}
	return int64(n), true
}
