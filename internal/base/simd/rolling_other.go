//go:build !amd64

package simd

func rollVector(r *Rolling, days *[RollingDays][]byte, _ *[RollingDays]*byte, counts *[RollingDays]int) {
	rollPortable(r, days, counts)
}
