//go:build !amd64

package simd

func crc64Vector(crc uint64, _ []byte) (next uint64, done int) { return crc, 0 }
