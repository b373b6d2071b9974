package simd

// Prefetch starts loading the cache line of *p and does not wait for it.
//
//go:noescape
func Prefetch(p *byte)
