package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// ExpandUnit divides the length of every string that is compressed or expanded.
	ExpandUnit = 64
	// ExpandSlack is how many bytes Expand may read past the last value.
	ExpandSlack = 64
)

// Compress copies the bytes of src that are not zero to values, and returns their number. Bit i%8
// of flags[i/8] says whether src[i] is one of them. values must be as long as src.
func Compress(flags, values, src []byte) int {
	if len(src) == 0 || len(src)%ExpandUnit != 0 || 8*len(flags) != len(src) || len(values) < len(src) {
		panic("simd: the lengths do not suit Compress")
	}
	return compressVector(flags, values, src)
}

// Expand undoes Compress. ExpandSlack bytes of any kind must follow the values.
//
// Callers read compressed strings in the order in which they lie in memory, so it also starts
// loading as many bytes again from beyond the values.
func Expand(dst, flags, values []byte) { expand(dst, flags, values, 0) }

// ExpandOr is Expand that keeps the bits that dst has.
func ExpandOr(dst, flags, values []byte) { expand(dst, flags, values, math.MaxUint64) }

// expand is given a mask of all the old bits of dst, or of none.
func expand(dst, flags, values []byte, keep uint64) {
	used := PopCount(flags) // the assembly checks no bounds
	if len(dst) == 0 || len(dst)%ExpandUnit != 0 || 8*len(flags) != len(dst) || len(values) < used+ExpandSlack {
		panic("simd: the lengths do not suit Expand")
	}
	expandVector(dst, flags, values[:used], (len(flags)+used)/(len(dst)/ExpandUnit)+1, keep)
}

func compressPortable(flags, values, src []byte) (n int) {
	for i := range flags {
		var flag byte
		for bit, b := range [8]byte(src[8*i:]) {
			kept := (uint(b) + 0xff) >> 8
			values[n] = b
			n += int(kept)
			flag |= byte(kept << bit)
		}
		flags[i] = flag
	}
	return n
}

func expandPortable(dst, flags, values []byte, keep uint64) {
	if keep == 0 {
		clear(dst)
	}
	for at, n := 0, 0; at < len(flags); at += 8 {
		for word := binary.LittleEndian.Uint64(flags[at:]); word != 0; word &= word - 1 {
			dst[8*at+bits.TrailingZeros64(word)] |= values[n]
			n++
		}
	}
}
