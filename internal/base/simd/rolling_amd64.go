package simd

func rollVector(r *Rolling, days *[RollingDays][]byte, ahead *[RollingDays]*byte, counts *[RollingDays]int) {
	if level == AVX512 {
		rollAVX512(r, days, ahead, counts)
	} else {
		rollPortable(r, days, counts)
	}
}

//go:noescape
func rollAVX512(r *Rolling, days *[RollingDays][]byte, ahead *[RollingDays]*byte, counts *[RollingDays]int)
