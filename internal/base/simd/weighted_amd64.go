package simd

func weightedSumVector(dst []byte, terms []Term) (done int, seen uint64) {
	const vectorBytes = 32
	if done = len(dst) &^ (vectorBytes - 1); level == Portable || done == 0 || len(terms) == 0 {
		return 0, 0
	}
	return done, weightedSumAVX2(dst[:done], terms)
}

//go:noescape
func weightedSumAVX2(dst []byte, terms []Term) (seen uint64)
