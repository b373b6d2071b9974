package simd

func booleanAhead(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int {
	if level == AVX512 {
		return booleanAheadAVX512(op, dst, first, rest, ahead)
	}
	return booleanAheadAVX2(op, dst, first, rest, ahead)
}

//go:noescape
func booleanAheadAVX512(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int

//go:noescape
func booleanAheadAVX2(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int
