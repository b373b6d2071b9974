package simd

import (
	"encoding/binary"
	"math/bits"
)

// CountCommon returns how many bits are set in both a and b, which must be as long as a.
func CountCommon(a, b []byte) (count int) {
	b = b[:len(a)]
	done := wholeStrips(len(a))
	if done > 0 {
		count = countCommonStrips(a[:done], b)
	}
	return count + countCommonPortable(a[done:], b[done:])
}

func countCommonPortable(a, b []byte) (count int) {
	for le := binary.LittleEndian; len(a) >= 8; a, b = a[8:], b[8:] {
		count += bits.OnesCount64(le.Uint64(a) & le.Uint64(b))
	}
	for i := range a {
		count += bits.OnesCount8(a[i] & b[i])
	}
	return count
}
