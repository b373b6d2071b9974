//go:build !amd64

package simd

func packVector(*[len(Marks{}) / 8]byte, *Marks) (packed bool) { return false }
