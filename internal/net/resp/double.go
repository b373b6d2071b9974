package resp

import (
	"math"
	"strconv"
)

// maxDoubleLen is the most that AppendDouble adds: a sign, 17 digits and 7 zeros, with some to spare.
const maxDoubleLen = 32

// Double writes a number, which is a binary string in RESP2.
func (w *Writer) Double(x float64) {
	if w.RESP3 {
		w.put(append(AppendDouble(append(w.buffer, ','), x), '\r', '\n'))
	} else {
		w.BulkDouble(x)
	}
}

// BulkDouble writes a number as a binary string in either protocol.
func (w *Writer) BulkDouble(x float64) { w.Bulk(AppendDouble(make([]byte, 0, maxDoubleLen), x)) }

// AppendDouble spells x as Redis does, in digits that read back as x.
func AppendDouble(dst []byte, x float64) []byte {
	if math.IsNaN(x) {
		return append(dst, "nan"...)
	}
	if math.Signbit(x) {
		dst, x = append(dst, '-'), -x
	}
	switch {
	case x <= 1<<62 && x == float64(int64(x)):
		return strconv.AppendInt(dst, int64(x), 10)
	case math.IsInf(x, 0):
		return append(dst, "inf"...)
	}
	digits, scale := grisu2(make([]byte, 0, maxDoubleLen), x)
	return appendDecimal(dst, digits, scale)
}

// appendDecimal spells digits × 10^scale, with an exponent where Redis has one.
func appendDecimal(dst, digits []byte, scale int) []byte {
	const zeros = "0000000"
	point := len(digits) + scale
	exponent := point - 1
	switch plain := scale > -7 && scale <= len(zeros) || max(exponent, -exponent) < 4; {
	case plain && scale >= 0:
		return append(append(dst, digits...), zeros[:scale]...)
	case plain && point <= 0:
		return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
	case plain:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	if dst = append(dst, digits[0]); len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	if dst = append(dst, 'e'); exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}
