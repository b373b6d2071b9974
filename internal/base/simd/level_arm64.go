package simd

// Go itself needs NEON on arm64, so there is nothing to detect.
func detectLevels() []Level { return []Level{Portable, NEON} }
