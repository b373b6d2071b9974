//go:build !amd64 && !arm64

package simd

func popCountStrips(p []byte) int { return popCountPortable(p) }

func booleanStrips(op BoolOp, dst, first []byte, rest [][]byte) int {
	return booleanPortable(op, dst, first, rest, 0)
}
