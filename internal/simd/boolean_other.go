//go:build !amd64

package simd

func popCountVector([]byte) (count, done int) { return 0, 0 }

func booleanVector(BoolOp, []byte, []byte, [][]byte) (count, done int) { return 0, 0 }
