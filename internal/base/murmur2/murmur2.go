// Package murmur2 implements MurmurHash64A, Austin Appleby's public-domain hash.
// Redis's HyperLogLog and RedisBloom's filters are defined in terms of it, so no
// other hash gives the same registers and bits.
package murmur2

import "encoding/binary"

const (
	multiplier = 0xc6a4a7935bd1e995
	shift      = 47
)

// Sum64 returns the MurmurHash64A of data.
func Sum64(data []byte, seed uint64) uint64 {
	h := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		k := binary.LittleEndian.Uint64(data) * multiplier
		h = (h ^ (k^k>>shift)*multiplier) * multiplier
	}
	if len(data) > 0 {
		h = (h ^ shortWord(data)) * multiplier
	}
	h = (h ^ h>>shift) * multiplier
	return h ^ h>>shift
}

// shortWord reads one to seven bytes as a little-endian number. Its loads
// overlap, which spares a loop whose length the processor cannot predict.
func shortWord(b []byte) uint64 {
	n := uint(len(b))
	if n >= 4 {
		return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4))
	}
	return uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
}
