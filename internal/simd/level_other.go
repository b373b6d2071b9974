//go:build !amd64

package simd

func detectLevel() Level { return Portable }
