//go:build !amd64

package simd

// Prefetch is a hint, which this architecture ignores.
func Prefetch(*byte) {}
