package murmur2

import "encoding/binary"

// Sum32 returns the 32-bit MurmurHash2 of data, which RedisBloom's sketches use.
func Sum32(data []byte, seed uint32) uint32 {
	const multiplier = 0x5bd1e995
	h := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		k := binary.LittleEndian.Uint32(data) * multiplier
		h = h*multiplier ^ (k^k>>24)*multiplier
	}
	if len(data) > 0 {
		h = (h ^ uint32(shortWord(data))) * multiplier
	}
	h = (h ^ h>>13) * multiplier
	return h ^ h>>15
}
