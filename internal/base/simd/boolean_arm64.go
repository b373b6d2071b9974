package simd

//go:noescape
func popCountStrips(p []byte) int

//go:noescape
func booleanStrips(op BoolOp, dst, first []byte, rest [][]byte) int
