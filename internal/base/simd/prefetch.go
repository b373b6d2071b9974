//go:build amd64 || arm64

package simd

// Prefetch starts loading the cache line of *p and does not wait for it.
//
//go:noescape
func Prefetch(p *byte)

// PrefetchAll is Prefetch for several addresses at the cost of one call.
//
//go:noescape
func PrefetchAll(addresses []*byte)
