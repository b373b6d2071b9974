package collection

import (
	"math"
	"strconv"
)

// A Name is the name of a field, or a member of a set. One that was stored as a
// number stays one until somebody needs its digits.
type Name struct {
	text      []byte // only the sign, if there is a magnitude
	magnitude uint64
}

var minus, zero = []byte("-"), []byte("0")

// Digits is room to spell a number.
type Digits [len("-18446744073709551615")]byte

// Text returns the Name that aliases text.
func Text(text []byte) Name { return Name{text: text} }

func integerName(n int64) Name {
	switch {
	case n > 0:
		return Name{magnitude: uint64(n)}
	case n < 0:
		return Name{minus, uint64(-n)}
	}
	return Text(zero)
}

// Bytes returns the name, which it may spell in room.
func (n Name) Bytes(room *Digits) []byte {
	if n.magnitude == 0 {
		return n.text
	}
	return n.spell(room)
}

func (n Name) spell(room *Digits) []byte {
	room[0] = '-'
	return strconv.AppendUint(room[:len(n.text)], n.magnitude, 10)
}

func (n Name) len() int { return len(n.Bytes(new(Digits))) }

// number returns a sign of zero unless spelling the number gives the name back.
func (n Name) number() (magnitude uint64, sign int) {
	if n.magnitude != 0 {
		return n.magnitude, 1 - 2*len(n.text)
	}
	return parseNumber(n.text)
}

func parseNumber(text []byte) (magnitude uint64, sign int) {
	const greatest = "18446744073709551615"
	digits, sign := text, 1
	if len(digits) > 0 && digits[0] == '-' {
		digits, sign = digits[1:], -1
	}
	if len(digits) == 0 || digits[0] == '0' && len(text) > 1 ||
		len(digits) > len(greatest) || len(digits) == len(greatest) && string(digits) > greatest {
		return 0, 0
	}
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, 0
		}
		magnitude = magnitude*10 + uint64(c-'0')
	}
	return magnitude, sign
}

func (n Name) integer() (int64, bool) {
	magnitude, sign := n.number()
	if sign < 0 {
		return -int64(magnitude), magnitude <= -math.MinInt64
	}
	return int64(magnitude), sign > 0 && magnitude <= math.MaxInt64
}
