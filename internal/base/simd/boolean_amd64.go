package simd

func popCountStrips(p []byte) int {
	if level == AVX512 {
		return popCountAVX512(p)
	}
	return popCountAVX2(p)
}

func booleanStrips(op BoolOp, dst, first []byte, rest [][]byte) int {
	if level == AVX512 {
		return booleanAVX512(op, dst, first, rest)
	}
	return booleanAVX2(op, dst, first, rest)
}

//go:noescape
func popCountAVX512(p []byte) int

//go:noescape
func popCountAVX2(p []byte) int

//go:noescape
func booleanAVX512(op BoolOp, dst, first []byte, rest [][]byte) int

//go:noescape
func booleanAVX2(op BoolOp, dst, first []byte, rest [][]byte) int
