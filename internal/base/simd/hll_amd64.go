package simd

func hllMax(dst *HLLRegisters, src *HLLPacked) {
	switch level {
	case AVX512:
		hllMaxAVX512(dst, src)
	case AVX2:
		hllMaxAVX2(dst, src)
	default:
		hllMaxPortable(dst, src)
	}
}

func hllMaxRuns(dst *HLLRegisters, runs []byte) {
	if level == AVX512 {
		hllMaxRunsAVX512(dst, runs)
		return
	}
	hllMaxRunsPortable(dst, runs)
}

func hllSeek(runs []byte, register int) (offset, first int) {
	if level == AVX512 {
		return hllSeekAVX512(runs, register)
	}
	return hllSeekPortable(runs, register)
}

func hllPack(dst *HLLPacked, src *HLLRegisters) {
	if level == Portable {
		hllPackPortable(dst, src)
		return
	}
	hllPackAVX2(dst, src)
}

// hllHistogram counts four values in each pass, and stops once it has seen every
// register: those of a real sketch are all small.
func hllHistogram(src *HLLRegisters) (counts [64]uint16) {
	if level == Portable {
		return hllHistogramPortable(src)
	}
	for v, left := 0, len(src); v < len(counts) && left > 0; v += 4 {
		var four uint64
		if level == AVX512 {
			four = hllCountFourAVX512(src, uint64(v))
		} else {
			four = hllCountFourAVX2(src, uint64(v))
		}
		for i := range 4 {
			counts[v+i] = uint16(four >> (16 * i))
			left -= int(counts[v+i])
		}
	}
	return counts
}

//go:noescape
func hllMaxAVX512(dst *HLLRegisters, src *HLLPacked)

//go:noescape
func hllMaxAVX2(dst *HLLRegisters, src *HLLPacked)

//go:noescape
func hllMaxRunsAVX512(dst *HLLRegisters, runs []byte)

//go:noescape
func hllSeekAVX512(runs []byte, register int) (offset, first int)

//go:noescape
func hllPackAVX2(dst *HLLPacked, src *HLLRegisters)

// The hllCountFour kernels count the registers that hold first, first+1, first+2
// and first+3, and return the counts in 16 bits each, from the low end.

//go:noescape
func hllCountFourAVX512(src *HLLRegisters, first uint64) uint64

//go:noescape
func hllCountFourAVX2(src *HLLRegisters, first uint64) uint64
