package simd

import "golang.org/x/sys/cpu"

// foldLen is the bytes that the kernel takes in one step, as four 128-bit lanes.
const foldLen = 64

// foldFactors move the two halves of a lane one step on. Each power is one short,
// because a carry-less product of reflected numbers comes out multiplied by x.
var foldFactors = [2]uint64{powerOfX(8*foldLen + 63), powerOfX(8*foldLen - 1)}

// powerOfX returns xⁿ modulo the polynomial.
func powerOfX(n int) uint64 {
	power := uint64(1) << 63
	for range n {
		power = power>>1 ^ jones*(power&1)
	}
	return power
}

func crc64Vector(crc uint64, p []byte) (next uint64, done int) {
	if level == Portable || !cpu.X86.HasPCLMULQDQ || len(p) < 2*foldLen {
		return crc, 0
	}
	var folded [foldLen]byte
	done = len(p) &^ (foldLen - 1)
	crc64Fold(&folded, &foldFactors, crc, p[:done])
	return crc64Portable(0, folded[:]), done
}

// crc64Fold reduces p, two or more whole steps, to one step with the same checksum.
//
//go:noescape
func crc64Fold(folded *[foldLen]byte, factors *[2]uint64, crc uint64, p []byte)
