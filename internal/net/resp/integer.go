package resp

import "math"

// ParseInt reads an integer as Redis does: only its one canonical spelling,
// with no plus sign, spaces or leading zeros.
func ParseInt(text []byte) (int64, bool) {
	if len(text) == 1 && text[0]-'0' <= 9 {
		return int64(text[0] - '0'), true
	}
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
	if head := uint(min(len(digits), 8)); head >= 4 { // two loads that may overlap, after leading zeros
		first, last := uint64(le.Uint32(digits)^fourZeros), uint64(le.Uint32(digits[head-4:])^fourZeros)
		var ok bool
		if n, ok = eightDigits(first<<(8*(8-head)%64) | last<<32); !ok {
			return 0, false
		}
		digits = digits[head:]
	}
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

const fourZeros = '0' * 0x01010101

// eightDigits reads the values of digits in a word, the first in its low byte, by joining
// pairs, then fours, then the halves.
func eightDigits(n uint64) (_ uint64, ok bool) {
	const each = 0x0101010101010101
	ok = (n|(n+6*each))&(0xf0*each) == 0
	n = (n*10 + n>>8) & 0x00ff00ff00ff00ff
	n = (n*100 + n>>16) & 0x0000ffff0000ffff
	return (n*10000 + n>>32) & 0xffffffff, ok
}
