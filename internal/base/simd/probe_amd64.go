package simd

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
)

// The kernels take pages to be of 64 KiB, and their entries to be 32 bytes that start with the address and end with the stamp.
var (
	_ [64 << 10]byte = [paged.PageSize]byte{}
	_ [32]byte       = [unsafe.Sizeof(paged.Page{})]byte{}
)

// locateVector needs a 64-bit multiplication, which AVX2 lacks.
func locateVector(bits, next, step []uint64, array *paged.Array, m *Modulus) (ok bool) {
	if level != AVX512 {
		return false
	}
	locateAVX512(&bits[0], &next[0], &step[0], len(bits), array.Directory(), m)
	return true
}

func siftVector(bits, next, step, item []uint64, array *paged.Array) (kept int, ok bool) {
	if level != AVX512 || len(bits) == 0 {
		return 0, false
	}
	return siftAVX512(&bits[0], &next[0], &step[0], &item[0], len(bits), array.Directory()), true
}

//go:noescape
func locateAVX512(bits, next, step *uint64, n int, pages *paged.Page, m *Modulus)

//go:noescape
func siftAVX512(bits, next, step, item *uint64, n int, pages *paged.Page) (kept int)

// PrefetchProbes starts loading the bits of one item's first probes. The array has at least m bits.
func PrefetchProbes(array *paged.Array, m *Modulus, next, step uint64, probes int) {
	prefetchProbes(array.Directory(), m, next, step, probes)
}

//go:noescape
func prefetchProbes(pages *paged.Page, m *Modulus, next, step uint64, probes int)

func allProbesSetKernel(array *paged.Array, m *Modulus, next, step uint64, probes int) (allSet, ok bool) {
	if level == Portable {
		return false, false
	}
	return allProbesSetBMI2(array.Directory(), m, next, step, probes), true
}

// setProbesKernel stops at a page that the owner has not claimed.
func setProbesKernel(array *paged.Array, owner *cow.Owner, m *Modulus, next, step uint64, probes int) (done int, wasClear bool) {
	if level == Portable {
		return 0, false
	}
	return setProbesBMI2(array.Directory(), m, next, step, probes, owner.Stamp())
}

//go:noescape
func allProbesSetBMI2(pages *paged.Page, m *Modulus, next, step uint64, probes int) bool

//go:noescape
func setProbesBMI2(pages *paged.Page, m *Modulus, next, step uint64, probes int, stamp cow.Stamp) (done int, wasClear bool)
