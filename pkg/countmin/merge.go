package countmin

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Errors of [Sketch.Merge].
var (
	ErrShape    = errors.New("countmin: sketches differ in width or depth")
	ErrOverflow = errors.New("countmin: a merged count is out of range")
)

// blockLen is how many counters are merged at once. They lie on one page.
const blockLen = 1024

// A Source is a sketch whose counts are multiplied by a weight, which may be negative.
type Source struct {
	Sketch *Sketch
	Weight int64
}

// SameShape reports whether two sketches can be merged.
func (s *Sketch) SameShape(other *Sketch) bool {
	return s.Width() == other.Width() && s.Depth() == other.Depth()
}

// Merge replaces the counts of s by the sum of the sources, of which s may be one.
// After an error s is unchanged.
func (s *Sketch) Merge(sources ...Source) error {
	if !s.counters.Usable() {
		return ErrUnusable
	}
	var total int64
	fits := true
	for i, source := range sources {
		if source.Sketch == nil || !source.Sketch.counters.Usable() {
			return fmt.Errorf("source %d: %w", i, ErrUnusable)
		}
		if other := source.Sketch; !s.SameShape(other) {
			return fmt.Errorf("%w: source %d has %d rows of %d, not %d of %d", ErrShape, i, other.Depth(), other.Width(), s.Depth(), s.Width())
		}
		fits = fits && addProduct(&total, uint64(source.Sketch.total), source.Weight)
	}
	sources, folded := foldRepeats(sources)
	if !fits || total < 0 || !folded || !s.eachSum(sources, func(int, []int64) {}) {
		return ErrOverflow
	}
	s.total = total
	s.eachSum(sources, func(offset int, sums []int64) {
		counters := s.counters.Edit(offset)
		for i, sum := range sums {
			le.PutUint32(counters[i*counterSize:], uint32(sum))
		}
	})
	return nil
}

// foldRepeats adds up the weights of each sketch, so that naming one often costs no more work.
func foldRepeats(sources []Source) (folded []Source, fits bool) {
	places := map[*Sketch]int{}
	for _, source := range sources {
		if at, seen := places[source.Sketch]; !seen {
			places[source.Sketch], folded = len(folded), append(folded, source)
		} else if !addProduct(&folded[at].Weight, 1, source.Weight) {
			return nil, false
		}
	}
	return folded, true
}

// eachSum visits the merged counters a block at a time, and reports whether all were in range.
func (s *Sketch) eachSum(sources []Source, visit func(offset int, sums []int64)) bool {
	block := make([]int64, min(blockLen, s.counters.Len()/counterSize))
	light := areLight(sources)
	for offset := 0; offset < s.counters.Len(); offset += blockLen * counterSize {
		sums := block[:min(blockLen, (s.counters.Len()-offset)/counterSize)]
		clear(sums)
		for _, source := range sources {
			if !addCounters(sums, source.Sketch.counters.View(offset), source.Weight, light) {
				return false
			}
		}
		var all int64
		for _, sum := range sums {
			all |= sum
		}
		if uint64(all) > MaxCount {
			return false
		}
		visit(offset, sums)
	}
	return true
}

// areLight reports whether the weights are too small for any sum of counters to overflow.
func areLight(sources []Source) bool {
	limit := int64(math.MaxInt64 / MaxCount / max(len(sources), 1))
	return !slices.ContainsFunc(sources, func(s Source) bool { return s.Weight > limit || s.Weight < -limit })
}

// addCounters is addProduct for a block.
func addCounters(sums []int64, counters []byte, weight int64, light bool) bool {
	for i := 0; i < len(sums) && len(counters) >= counterSize; i, counters = i+1, counters[counterSize:] {
		if count := le.Uint32(counters); light {
			sums[i] += int64(count) * weight
		} else if !addProduct(&sums[i], uint64(count), weight) {
			return false
		}
	}
	return true
}

// addProduct adds count·weight to sum, and reports whether nothing overflowed.
func addProduct(sum *int64, count uint64, weight int64) bool {
	high, low := bits.Mul64(count, uint64(max(weight, -weight)))
	before, product := *sum, int64(count)*weight
	*sum += product
	return high == 0 && low <= math.MaxInt64 && (*sum < before) == (product < 0)
}
