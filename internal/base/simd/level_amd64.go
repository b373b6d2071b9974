package simd

import "golang.org/x/sys/cpu"

func detectLevels() []Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasPOPCNT || !x.HasBMI2:
		return []Level{Portable}
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL &&
		x.HasAVX512VBMI && x.HasAVX512VBMI2 && x.HasAVX512VPOPCNTDQ:
		return []Level{Portable, AVX2, AVX512}
	default:
		return []Level{Portable, AVX2}
	}
}
