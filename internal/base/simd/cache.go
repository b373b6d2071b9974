package simd

// CacheLine is how many bytes one Prefetch loads.
const CacheLine = 64
