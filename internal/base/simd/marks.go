package simd

import "encoding/binary"

// Marks is a byte for each of 65,536 bits, either zero or Mark. Storing a byte is
// several times as quick as changing a bit, since it reads nothing.
type Marks [1 << 16]byte

// Mark is the byte of a set bit.
const Mark = 0x80

// Pack writes the marks to dst as bits, the first of each eight in the highest place,
// and clears them.
func (m *Marks) Pack(dst *[len(Marks{}) / 8]byte) {
	if !packVector(dst, m) {
		packPortable(dst, m)
	}
}

func packPortable(dst *[len(Marks{}) / 8]byte, m *Marks) {
	for i := range dst {
		dst[i] = byte(binary.LittleEndian.Uint64(m[8*i:]) >> 7 * 0x8040201008040201 >> 56)
	}
	*m = Marks{}
}
