package simd

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/paged"
)

// The kernels take pages to be of 64 KiB, and their entries to be 32 bytes that start with the address.
var (
	_ [64 << 10]byte = [paged.PageSize]byte{}
	_ [32]byte       = [unsafe.Sizeof(paged.Page{})]byte{}
)

// Both kernels need a 64-bit multiplication, which AVX2 lacks.

func siftVector(array *paged.Array, m *Modulus, next, step, item []uint64) (kept int, ok bool) {
	if level != AVX512 || len(next) == 0 {
		return 0, false
	}
	return siftAVX512(array.Directory(), m, &next[0], &step[0], &item[0], len(next)), true
}

func locateVector(located []uint64, array *paged.Array, m *Modulus, next, step uint64) (ok bool) {
	if level != AVX512 {
		return false
	}
	locateAVX512(array.Directory(), m, &located[0], len(located), next, step)
	return true
}

//go:noescape
func siftAVX512(pages *paged.Page, m *Modulus, next, step, item *uint64, n int) (kept int)

//go:noescape
func locateAVX512(pages *paged.Page, m *Modulus, located *uint64, n int, next, step uint64)
