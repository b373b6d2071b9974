package ids

import "strconv"

// UUIDs and numbers are converted eight characters at a time, as the bytes of one word.
const (
	eachByte   = 0x0101010101010101
	lowNibbles = 0x0f * eachByte
	zeroDigits = '0' * eachByte
)

const (
	uuidSpelledLen = len("01234567-89ab-cdef-0123-456789abcdef")
	largestNumber  = "18446744073709551615"
)

// pack returns the kind text for an id that has no packed form.
func pack(id []byte) (packed, kind) {
	if len(id) == uuidSpelledLen {
		return packUUID((*[uuidSpelledLen]byte)(id))
	}
	magnitude, k := packNumber(id)
	return packed{first: magnitude}, k
}

// packUUID returns the kind text unless appendUUID would spell the id just so.
func packUUID(id *[uuidSpelledLen]byte) (packed, kind) {
	if id[8] != '-' || id[13] != '-' || id[18] != '-' || id[23] != '-' {
		return packed{}, text
	}
	a, d := le.Uint64(id[0:]), le.Uint64(id[28:])
	b := uint64(le.Uint32(id[9:])) | uint64(le.Uint32(id[14:]))<<32
	c := uint64(le.Uint32(id[19:])) | uint64(le.Uint32(id[24:]))<<32
	na, nb, nc, nd := hexValues(a), hexValues(b), hexValues(c), hexValues(d)
	for _, k := range [...]kind{uuid, uuid | variant} {
		ten := letterForTen(k)
		if a == hexDigits(na, ten) && b == hexDigits(nb, ten) && c == hexDigits(nc, ten) && d == hexDigits(nd, ten) {
			return packed{na | nb<<4, nc | nd<<4}, k
		}
	}
	return packed{}, text
}

func appendUUID(dst []byte, p packed, k kind) []byte {
	ten := letterForTen(k)
	dst = le.AppendUint64(dst, hexDigits(p.first&lowNibbles, ten))
	for _, values := range [...]uint64{p.first >> 4, p.second} {
		digits := hexDigits(values&lowNibbles, ten)
		dst = le.AppendUint32(append(dst, '-'), uint32(digits))
		dst = le.AppendUint32(append(dst, '-'), uint32(digits>>32))
	}
	return le.AppendUint64(dst, hexDigits(p.second>>4&lowNibbles, ten))
}

func letterForTen(k kind) byte {
	if k&variant != 0 {
		return 'A'
	}
	return 'a'
}

// hexValues turns each hexadecimal digit into its value, and any other byte into some value under 16.
func hexValues(digits uint64) uint64 {
	isLetter := digits >> 6 & eachByte
	return (digits&lowNibbles + 9*isLetter) & lowNibbles
}

// hexDigits turns each value under 16 into its digit.
func hexDigits(values uint64, ten byte) uint64 {
	isLetter := (values + 6*eachByte) >> 4 & eachByte
	return values + zeroDigits + isLetter*uint64(ten-'0'-10)
}

// packNumber returns the kind text unless appendNumber would spell the id just so.
func packNumber(id []byte) (magnitude uint64, k kind) {
	k = number
	if len(id) > 1 && id[0] == '-' {
		id, k = id[1:], number|variant
	}
	switch {
	case len(id) == 0 || len(id) > len(largestNumber):
		return 0, text
	case id[0] == '0' && (len(id) > 1 || k != number):
		return 0, text
	case len(id) == len(largestNumber) && string(id) > largestNumber:
		return 0, text
	}
	for ; len(id) >= 8; id = id[8:] {
		values := le.Uint64(id) ^ zeroDigits
		if (values|(values+6*eachByte))&^lowNibbles != 0 {
			return 0, text
		}
		magnitude = magnitude*1e8 + joinDecimals(values)
	}
	for _, digit := range id {
		if digit < '0' || digit > '9' {
			return 0, text
		}
		magnitude = magnitude*10 + uint64(digit-'0')
	}
	return magnitude, k
}

func appendNumber(dst []byte, magnitude uint64, k kind) []byte {
	if k&variant != 0 {
		dst = append(dst, '-')
	}
	return strconv.AppendUint(dst, magnitude, 10)
}

// joinDecimals joins eight decimal values, the most significant in the lowest byte, into pairs, fours and the whole.
func joinDecimals(values uint64) uint64 {
	values = (values*10 + values>>8) & 0x00ff00ff00ff00ff
	values = (values*100 + values>>16) & 0x0000ffff0000ffff
	return (values*10000 + values>>32) & 0xffffffff
}
