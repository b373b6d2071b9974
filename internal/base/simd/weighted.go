package simd

import (
	"encoding/binary"
	"math"
)

// A Term is a row of little-endian 32-bit counters, and what they are multiplied by.
type Term struct {
	Counters []byte
	Weight   int64
}

// WeightedSum fills the counters of dst with the sums of the terms, and reports whether they all
// fit. The arithmetic wraps at 64 bits. Every term must be at least as long as dst, and may
// overlap it only exactly.
func WeightedSum(dst []byte, terms []Term) (fits bool) {
	for _, term := range terms {
		if len(term.Counters) < len(dst) { // the assembly checks no bounds
			panic("simd: a term is shorter than the destination")
		}
	}
	done, seen := weightedSumVector(dst, terms)
	return seen|weightedSumPortable(dst, terms, done) <= math.MaxUint32
}

// weightedSumPortable starts at byte at, and returns every bit that was set in some sum.
func weightedSumPortable(dst []byte, terms []Term, at int) (seen uint64) {
	le := binary.LittleEndian
	for ; at+8 <= len(dst); at += 8 { // two at a time, which halves the bounds checks
		var first, second uint64
		for i := range terms {
			pair, weight := le.Uint64(terms[i].Counters[at:at+8]), uint64(terms[i].Weight)
			first, second = first+uint64(uint32(pair))*weight, second+pair>>32*weight
		}
		le.PutUint64(dst[at:], uint64(uint32(first))|second<<32)
		seen |= first | second
	}
	if at+4 <= len(dst) {
		var last uint64
		for _, term := range terms {
			last += uint64(le.Uint32(term.Counters[at:])) * uint64(term.Weight)
		}
		le.PutUint32(dst[at:], uint32(last))
		seen |= last
	}
	return seen
}
