// Package hashslot maps keys to the slots of a Redis Cluster.
package hashslot

import "bytes"

// Count is the number of slots.
const Count = 1 << 14

// Of returns the slot of a key. If the key has a hash tag, such as {7} in login:{7}:monday, only that counts.
func Of(key []byte) int {
	if open := bytes.IndexByte(key, '{'); open >= 0 {
		if length := bytes.IndexByte(key[open+1:], '}'); length > 0 {
			key = key[open+1:][:length]
		}
	}
	return int(crc16(key) % Count)
}

// OfPattern returns the slot of all the keys that a glob pattern matches, if they must share one.
func OfPattern(pattern []byte) (slot int, fixed bool) {
	wild := bytes.IndexAny(pattern, `*?[\`)
	if wild < 0 {
		return Of(pattern), true
	}
	_, tagged, _ := bytes.Cut(pattern[:wild], []byte("{"))
	return Of(pattern), bytes.IndexByte(tagged, '}') > 0
}

// tables[n][b] is the checksum of the byte b followed by n zeros.
var tables = func() (t [4][256]uint16) {
	const polynomial = 0x1021
	for b := range t[0] {
		crc := uint16(b) << 8
		for n := range t {
			for range 8 {
				crc = crc<<1 ^ polynomial*(crc>>15)
			}
			t[n][b] = crc
		}
	}
	return t
}()

// crc16 is CRC-16/XMODEM. It takes four bytes at a time, because every command in a cluster needs it.
func crc16(p []byte) (crc uint16) {
	for ; len(p) >= 4; p = p[4:] {
		crc = tables[3][p[0]^byte(crc>>8)] ^ tables[2][p[1]^byte(crc)] ^ tables[1][p[2]] ^ tables[0][p[3]]
	}
	for _, b := range p {
		crc = crc<<8 ^ tables[0][b^byte(crc>>8)]
	}
	return crc
}
