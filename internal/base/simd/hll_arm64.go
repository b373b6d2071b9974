package simd

func hllMax(dst *HLLRegisters, src *HLLPacked) {
	if level == Portable {
		hllMaxPortable(dst, src)
		return
	}
	hllMaxNEON(dst, src)
}

func hllPack(dst *HLLPacked, src *HLLRegisters) {
	if level == Portable {
		hllPackPortable(dst, src)
		return
	}
	hllPackNEON(dst, src)
}

func hllMaxRuns(dst *HLLRegisters, runs []byte)             { hllMaxRunsPortable(dst, runs) }
func hllSeek(runs []byte, register int) (offset, first int) { return hllSeekPortable(runs, register) }

func hllHistogram(src *HLLRegisters) [64]uint16 { return hllHistogramPortable(src) }

//go:noescape
func hllMaxNEON(dst *HLLRegisters, src *HLLPacked)

//go:noescape
func hllPackNEON(dst *HLLPacked, src *HLLRegisters)
