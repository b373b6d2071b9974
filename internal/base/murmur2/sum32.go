package murmur2

import "encoding/binary"

const multiplier32 = 0x5bd1e995

// Sum32 returns the 32-bit MurmurHash2 of data, which RedisBloom's sketches use.
func Sum32(data []byte, seed uint32) uint32 {
	h, _, _, _ := FourSums32(data, seed)
	return h
}

// FourSums32 returns Sum32 for a seed and the three after it. They take little longer
// than one, because the data is mixed only once and the rest overlaps.
func FourSums32(data []byte, seed uint32) (a, b, c, d uint32) {
	const m = multiplier32
	n := uint32(len(data))
	a, b, c, d = seed^n, (seed+1)^n, (seed+2)^n, (seed+3)^n
	for ; len(data) >= 4; data = data[4:] {
		k := binary.LittleEndian.Uint32(data) * m
		k = (k ^ k>>24) * m
		a, b, c, d = a*m^k, b*m^k, c*m^k, d*m^k
	}
	if n := len(data); n > 0 {
		k := uint32(data[0]) | uint32(data[n/2])<<(8*(n/2)) | uint32(data[n-1])<<(8*(n-1))
		a, b, c, d = (a^k)*m, (b^k)*m, (c^k)*m, (d^k)*m
	}
	return finish32(a), finish32(b), finish32(c), finish32(d)
}

func finish32(h uint32) uint32 {
	h = (h ^ h>>13) * multiplier32
	return h ^ h>>15
}
