package simd

import (
	"encoding/binary"
	"math/bits"
)

// PopCount returns the number of set bits in p.
func PopCount(p []byte) (count int) {
	done := wholeStrips(len(p))
	if done > 0 {
		count = popCountStrips(p[:done])
	}
	return count + popCountPortable(p[done:])
}

func popCountPortable(p []byte) (count int) {
	for ; len(p) >= 8; p = p[8:] {
		count += bits.OnesCount64(binary.LittleEndian.Uint64(p))
	}
	for _, b := range p {
		count += bits.OnesCount8(b)
	}
	return count
}
