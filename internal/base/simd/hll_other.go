//go:build !amd64 && !arm64

package simd

func hllMax(dst *HLLRegisters, src *HLLPacked)              { hllMaxPortable(dst, src) }
func hllMaxRuns(dst *HLLRegisters, runs []byte)             { hllMaxRunsPortable(dst, runs) }
func hllPack(dst *HLLPacked, src *HLLRegisters)             { hllPackPortable(dst, src) }
func hllSeek(runs []byte, register int) (offset, first int) { return hllSeekPortable(runs, register) }

func hllHistogram(src *HLLRegisters) [64]uint16 { return hllHistogramPortable(src) }
