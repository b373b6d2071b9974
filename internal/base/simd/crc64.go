package simd

import (
	"encoding/binary"
	"hash/crc64"
)

// jones is the polynomial of Redis's checksum, with x⁰ in the highest bit.
const jones = 0x95ac9329ac4bc9b5

// crcTables[n] gives the checksum of a byte that is followed by n zeros. Package
// crc64 would build these anew on every call.
var crcTables = func() (t [8]crc64.Table) {
	t[0] = *crc64.MakeTable(jones)
	for n := 1; n < len(t); n++ {
		for b, crc := range t[n-1] {
			t[n][b] = t[0][byte(crc)] ^ crc>>8
		}
	}
	return t
}()

// CRC64 extends crc, the CRC-64/Jones of the bytes before p, over p. That of no bytes is zero.
func CRC64(crc uint64, p []byte) uint64 {
	crc, done := crc64Vector(crc, p)
	return crc64Portable(crc, p[done:])
}

func crc64Portable(crc uint64, p []byte) uint64 {
	t := &crcTables
	for ; len(p) >= 8; p = p[8:] {
		crc ^= binary.LittleEndian.Uint64(p)
		crc = t[7][byte(crc)] ^ t[6][byte(crc>>8)] ^ t[5][byte(crc>>16)] ^ t[4][byte(crc>>24)] ^
			t[3][byte(crc>>32)] ^ t[2][byte(crc>>40)] ^ t[1][byte(crc>>48)] ^ t[0][crc>>56]
	}
	for _, b := range p {
		crc = t[0][byte(crc)^b] ^ crc>>8
	}
	return crc
}
