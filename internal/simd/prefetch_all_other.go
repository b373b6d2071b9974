//go:build !amd64

package simd

// PrefetchAll is a hint, which this architecture ignores.
func PrefetchAll([]*byte) {}
