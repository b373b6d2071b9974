package bloom

import (
	"math"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// FalsePositiveRate estimates the chance that f claims an item that was never added,
// from the share of its bits that are set. Of a large filter it reads only a sample.
func (f *Filter) FalsePositiveRate() (rate float64) {
	for i := range f.links {
		l := &f.links[i]
		rate += (1 - rate) * math.Pow(l.array.Share(len(f.links), simd.PopCount)/8, float64(l.hashes))
	}
	return rate
}
