package stream

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// An element is a string or an integer as a listpack holds it, but without the length that follows it there.
//
//	0xxxxxxx            an integer of 7 bits
//	10xxxxxx …          a string of up to 63 bytes
//	110xxxxx y          a signed integer of 13 bits
//	1110xxxx y …        a string of up to 4,095 bytes
//	11110000 4 bytes …  a longer string
//	11110001 to …0100   a signed integer of 2, 3, 4 or 8 bytes
const (
	string6  = 0x80
	int13    = 0xc0
	string12 = 0xe0
	string32 = 0xf0
	wideInt  = 0xf1

	// maxElementHeader is the most bytes that an element has beyond those of its text.
	maxElementHeader = 5
	// maxIntElement is the size of the largest integer.
	maxIntElement = 9
)

var (
	le, be    = binary.LittleEndian, binary.BigEndian
	intWidths = [...]int{2, 3, 4, 8}
)

// Digits is room for an integer as text.
type Digits [len("-9223372036854775808")]byte

func fits(n int64, bits int) bool { return n == n<<(64-bits)>>(64-bits) }

func appendInt(dst []byte, n int64) []byte {
	switch {
	case n >= 0 && n < string6:
		return append(dst, byte(n))
	case fits(n, 13):
		return append(dst, int13|byte(n>>8)&0x1f, byte(n))
	}
	kind := 0
	for !fits(n, 8*intWidths[kind]) {
		kind++
	}
	dst = append(dst, wideInt+byte(kind))
	for i := range intWidths[kind] {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

func appendText(dst, text []byte) []byte {
	switch n, isInt := codec.ParseInt(text); {
	case isInt:
		return appendInt(dst, n)
	case len(text) < 1<<6:
		dst = append(dst, string6|byte(len(text)))
	case len(text) < 1<<12:
		dst = be.AppendUint16(dst, string12<<8|uint16(len(text)))
	default:
		dst = le.AppendUint32(append(dst, string32), uint32(len(text)))
	}
	return append(dst, text...)
}

// measure returns the size of the element that starts p, and where its text begins. An integer has no text.
func measure(p []byte) (size, textAt int) {
	switch first := int(p[0]); {
	case first < string6:
		return 1, 0
	case first < int13:
		return 1 + first&0x3f, 1
	case first < string12:
		return 2, 0
	case first < string32:
		return 2 + int(be.Uint16(p)&0xfff), 2
	case first == string32:
		return maxElementHeader + int(le.Uint32(p[1:])), maxElementHeader
	default:
		return 1 + intWidths[first-wideInt], 0
	}
}

// cutInt takes an element that is known to be an integer.
func cutInt(p []byte) (n int64, rest []byte) {
	switch first := p[0]; {
	case first < string6:
		return int64(first), p[1:]
	case first < string12:
		return int64(int16(be.Uint16(p)) << 3 >> 3), p[2:]
	default:
		end := 1 + intWidths[first-wideInt]
		return codec.Signed(p[1:end]), p[end:]
	}
}

// cutText takes any element, and spells an integer in room.
func cutText(p []byte, room *Digits) (text, rest []byte) {
	if size, textAt := measure(p); textAt > 0 {
		return p[textAt:size], p[size:]
	}
	n, rest := cutInt(p)
	return strconv.AppendInt(room[:0], n, 10), rest
}

// backLengthSize returns the bytes in which a listpack repeats the size of an element, seven bits in each.
func backLengthSize(size int) int { return (bits.Len(uint(size)) + 6) / 7 }

// packedSize returns the bytes that some elements take in a listpack, and counts them.
func packedSize(elements []byte) (total, count int) {
	for ; len(elements) > 0; count++ {
		size, _ := measure(elements)
		total, elements = total+size+backLengthSize(size), elements[size:]
	}
	return total, count
}

func packedIntSize(n int) int {
	var room [maxIntElement]byte
	return len(appendInt(room[:0], int64(n))) + 1
}

// appendPacked appends elements as a listpack holds them, and counts them.
func appendPacked(dst, elements []byte) (_ []byte, count int) {
	for ; len(elements) > 0; count++ {
		size, _ := measure(elements)
		dst, elements = append(dst, elements[:size]...), elements[size:]
		for group, flag := backLengthSize(size)-1, byte(0); group >= 0; group, flag = group-1, 0x80 {
			dst = append(dst, flag|byte(size>>(7*group))&0x7f)
		}
	}
	return dst, count
}

func appendPackedInt(dst []byte, n int) []byte {
	var room [maxIntElement]byte
	dst, _ = appendPacked(dst, appendInt(room[:0], int64(n)))
	return dst
}
