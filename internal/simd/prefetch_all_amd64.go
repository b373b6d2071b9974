package simd

// PrefetchAll is Prefetch for several addresses at the cost of one call.
//
//go:noescape
func PrefetchAll(addresses []*byte)
