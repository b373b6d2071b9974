package hll

import "math"

// A histogram counts the registers that hold each rank.
type histogram [maxRank + 1]uint16

// Count estimates the number of distinct items added, and caches the result in s.
// It returns [ErrCorrupt] if that is 2⁶³ or more, which takes forged registers.
func (s *Sketch) Count() (int64, error) {
	if n, ok := s.Cached(); ok {
		return n, nil
	}
	n, err := s.tally(new(histogram)).estimate()
	if err == nil {
		s.cached = uint64(n)
	}
	return n, err
}

// Cached returns what [Sketch.Count] last returned, and whether that still holds.
// It only reads s.
func (s *Sketch) Cached() (n int64, ok bool) {
	return int64(s.cached &^ stale), s.cached&stale == 0
}

// tally returns the histogram of s: the summary's if there is one, or else spare.
func (s *Sketch) tally(spare *histogram) *histogram {
	if s.tallied {
		return &s.summary.ranks
	}
	if s.dense {
		ranks := denseRanks((*packed)(s.body))
		*spare = histogram(ranks[:])
	}
	for run := range s.Runs() {
		spare[run.Rank] += uint16(run.Span)
	}
	if s.summary != nil {
		s.summary.ranks, s.tallied = *spare, true
	}
	return spare
}

// estimate is the improved raw estimator of Otmar Ertl, "New cardinality estimation
// algorithms for HyperLogLog sketches" (2017).
//
// The order of operations decides the rounding, and is that of Redis. Every product
// that feeds a sum has a power of two as a factor and so is exact: processors that
// fuse the two get the same result.
func (h *histogram) estimate() (int64, error) {
	const alpha = 1 / (2 * math.Ln2)
	z := Registers * tau(1-float64(h[maxRank])/Registers)
	rank := maxRank - 1
	for z == 0 && rank > 0 && h[rank] == 0 {
		rank-- // halving zero would only take time
	}
	for ; rank > 0; rank-- {
		z = (z + float64(h[rank])) * 0.5
	}
	z += Registers * sigma(float64(h[0])/Registers)
	n := math.Round(alpha * Registers * Registers / z)
	if n >= 1<<63 {
		return 0, ErrCorrupt
	}
	return int64(n), nil
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + x*weight
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for the share 1-x of registers that can rise no further.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - (1-x)*(1-x)*weight
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
