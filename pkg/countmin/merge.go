package countmin

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// Errors of [Sketch.Merge].
var (
	ErrShape    = errors.New("countmin: sketches differ in width or depth")
	ErrOverflow = errors.New("countmin: a merged count is out of range")
)

// blockSize is how many bytes of counters are merged at once. They lie on one page.
const blockSize = 1024 * counterSize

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
	if !fits || total < 0 || !folded || !s.sumsFit(sources) {
		return ErrOverflow
	}
	s.total = total
	for block, terms := range s.blocks(sources) {
		simd.WeightedSum(s.counters.Edit(block.offset)[:block.size], terms)
	}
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

// blocks yields the place of each block of counters, and the sources' counters there.
func (s *Sketch) blocks(sources []Source) iter.Seq2[span, []simd.Term] {
	return func(yield func(span, []simd.Term) bool) {
		terms := make([]simd.Term, len(sources))
		for offset := 0; offset < s.counters.Len(); offset += blockSize {
			for i, source := range sources {
				terms[i] = simd.Term{Counters: source.Sketch.counters.View(offset), Weight: source.Weight}
			}
			if !yield(span{offset, min(blockSize, s.counters.Len()-offset)}, terms) {
				return
			}
		}
	}
}

type span struct{ offset, size int }

// sumsFit reports whether every merged counter would be in range.
func (s *Sketch) sumsFit(sources []Source) bool {
	var sums [blockSize]byte
	light := areLight(sources)
	for block, terms := range s.blocks(sources) {
		if !simd.WeightedSum(sums[:block.size], terms) || !light && wraps(terms, block.size) {
			return false
		}
	}
	return true
}

// areLight reports whether the weights are too small for any sum of counters to overflow.
func areLight(sources []Source) bool {
	limit := int64(math.MaxInt64 / MaxCount / max(len(sources), 1))
	return !slices.ContainsFunc(sources, func(s Source) bool { return s.Weight > limit || s.Weight < -limit })
}

// wraps reports whether summing the first size bytes of the terms overflows 64 bits anywhere.
func wraps(terms []simd.Term, size int) bool {
	for at := 0; at < size; at += counterSize {
		var sum int64
		for _, term := range terms {
			if !addProduct(&sum, uint64(le.Uint32(term.Counters[at:])), term.Weight) {
				return true
			}
		}
	}
	return false
}

// addProduct adds count·weight to sum, and reports whether nothing overflowed.
func addProduct(sum *int64, count uint64, weight int64) bool {
	high, low := bits.Mul64(count, uint64(max(weight, -weight)))
	before, product := *sum, int64(count)*weight
	*sum += product
	return high == 0 && low <= math.MaxInt64 && (*sum < before) == (product < 0)
}
