package simd

func booleanAhead(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int {
	if level == AVX512 {
		return booleanAheadAVX512(op, dst, first, rest, ahead)
	}
	return booleanAheadAVX2(op, dst, first, rest, ahead)
}

func growAndCountStrips(dst, added, other []byte, ahead *byte) int {
	if level == AVX512 {
		return growAndCountAVX512(dst, added, other, ahead)
	}
	return growAndCountAVX2(dst, added, other, ahead)
}

//go:noescape
func booleanAheadAVX512(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int

//go:noescape
func booleanAheadAVX2(op BoolOp, dst, first []byte, rest [][]byte, ahead *byte) int

//go:noescape
func growAndCountAVX2(dst, added, other []byte, ahead *byte) int

//go:noescape
func growAndCountAVX512(dst, added, other []byte, ahead *byte) int
