//go:build !amd64

package simd

func sortVector(*[MaxSort]uint16, int) (sorted bool) { return false }
