//go:build !amd64

package simd

func booleanAhead(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int {
	Prefetch(ahead) // the processor follows on from there
	return booleanStrips(op, dst, first, rest)
}

func growAndCountStrips(dst, added, other []byte, ahead *byte) int {
	return growAndCountInSteps(dst, added, other, ahead)
}
