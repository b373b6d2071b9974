package simd

// stripBytes is the unit of length that the bit kernels work in.
const stripBytes = 256

// wholeStrips returns how many of n bytes the vector code will take.
func wholeStrips(n int) int {
	if level == Portable {
		return 0
	}
	return n &^ (stripBytes - 1)
}

// popCountVector counts the set bits of p[:done].
func popCountVector(p []byte) (count, done int) {
	switch done = wholeStrips(len(p)); {
	case done == 0:
		return 0, 0
	case level == AVX512:
		return popCountAVX512(p[:done]), done
	default:
		return popCountAVX2(p[:done]), done
	}
}

// booleanVector fills dst[:done] and counts its set bits.
func booleanVector(op BoolOp, dst, first []byte, rest [][]byte) (count, done int) {
	switch done = wholeStrips(len(dst)); {
	case done == 0:
		return 0, 0
	case level == AVX512:
		return booleanAVX512(op, dst[:done], first, rest), done
	default:
		return booleanAVX2(op, dst[:done], first, rest), done
	}
}

//go:noescape
func popCountAVX512(p []byte) int

//go:noescape
func popCountAVX2(p []byte) int

//go:noescape
func booleanAVX512(op BoolOp, dst, first []byte, rest [][]byte) int

//go:noescape
func booleanAVX2(op BoolOp, dst, first []byte, rest [][]byte) int
