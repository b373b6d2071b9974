//go:build !amd64 && !arm64

package simd

func compressVector(flags, values, src []byte) int { return compressPortable(flags, values, src) }

func expandVector(dst, flags, values []byte, _ int, keep uint64) {
	expandPortable(dst, flags, values, keep)
}
