//go:build !amd64 && !arm64

package simd

// Prefetch is a hint, which this architecture ignores.
func Prefetch(*byte) {}

// PrefetchAll is a hint, which this architecture ignores.
func PrefetchAll([]*byte) {}
