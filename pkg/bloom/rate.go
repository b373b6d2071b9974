package bloom

import (
	"math"

	"github.com/bitloom/bitloom/internal/simd"
)

// FalsePositiveRate estimates the chance that f claims an item that was never added,
// from the share of its bits that are set. Of a large filter it reads only a sample.
func (f *Filter) FalsePositiveRate() (rate float64) {
	for i := range f.links {
		l := &f.links[i]
		rate += (1 - rate) * math.Pow(l.fill(max(sampleLen/len(f.links), spanLen)), float64(l.hashes))
	}
	return rate
}

// A filter's sample is about sampleLen bytes, in spans that are evenly spread.
const sampleLen, spanLen = 256 << 10, 1 << 10

// fill returns the share of bits that are set, among at most about limit bytes.
func (l *link) fill(limit int) float64 {
	ones, read := 0, 0
	for at := 0; at < l.array.Len(); at += spanLen * (1 + l.array.Len()/limit) {
		span := l.array.Span(at, spanLen)
		ones, read = ones+simd.PopCount(span), read+len(span)
	}
	return float64(ones) / float64(8*read)
}
