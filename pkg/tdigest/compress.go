package tdigest

import (
	"cmp"
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/base/cmath"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

var copies scratch.Slices[Centroid]

// summary returns the state with all its centroids merged and in order. It must not be changed.
func (d *Digest) summary() *state {
	if !d.compressible() {
		return &d.state
	}
	if merged := d.queried.Load(); merged != nil {
		return merged
	}
	room := copies.Borrow(len(d.centroids))
	defer room.Return()
	room.Items = append(room.Items, d.centroids...)
	merged := d.state
	merged.centroids = room.Items
	merged.compress()
	merged.centroids = slices.Clone(merged.centroids)
	d.queried.Store(&merged)
	return &merged
}

// compressible is false of a lone value, for which the limit on a centroid's weight is not defined.
func (s *state) compressible() bool { return s.stats.Buffered > 0 && s.weight() > 1 }

// compress joins neighbours for as long as their weight stays in proportion to q(1-q), where q is
// the quantile at either of their edges.
func (s *state) compress() {
	if !s.compressible() {
		return
	}
	const sortingSteps, leastDepth = 1 << 24, 64
	all, total := s.centroids, s.weight()
	quicksort(all, max(sortingSteps/len(all), leastDepth))

	scale := float64(s.stats.Compression) / (2 * math.Pi * total * cmath.Log(total))
	merged, before := all[:1], 0.0
	for _, next := range all[1:] {
		last := &merged[len(merged)-1]
		weight := last.Weight + next.Weight
		from, to := before/total, (before+weight)/total
		if size := weight * scale; size <= from*(1-from) && size <= to*(1-to) {
			*last = joined(*last, next)
		} else {
			before += last.Weight
			merged = append(merged, next)
		}
	}
	s.centroids = merged
	s.stats = Stats{Compression: s.stats.Compression, Merged: len(merged), MergedWeight: total, Compressions: s.stats.Compressions + 1}
}

func joined(a, b Centroid) Centroid {
	weight := a.Weight + b.Weight
	mean := a.Mean + (b.Mean-a.Mean)*b.Weight/weight
	if notFinite(mean) {
		mean = between(a.Mean, b.Mean, b.Weight/weight)
	}
	return Centroid{Mean: mean, Weight: weight}
}

// between returns the number that is a share of the way from low to high, even if their difference overflows.
// Here and elsewhere, a conversion keeps the compiler from fusing two operations, which would round differently.
func between(low, high, share float64) float64 {
	return min(max(float64(low*(1-share))+float64(high*share), low), high)
}

// quicksort orders centroids by their means. The order in which it leaves equal means decides which of
// them are joined, so it partitions as RedisBloom does: by Lomuto's scheme, around the middle element.
// Some inputs make that slow, and so the library takes over at the given depth.
func quicksort(c []Centroid, depth int) {
	for ; len(c) > 2 && depth > 0; depth-- {
		less := partition(c)
		if less == 0 && !slices.ContainsFunc(c, func(other Centroid) bool { return other.Mean != c[0].Mean }) {
			partitionEquals(c[1:])
			return
		}
		quicksort(c[:less], depth-1)
		c = c[less+1:]
	}
	if len(c) > 2 {
		slices.SortFunc(c, func(a, b Centroid) int { return cmp.Or(cmp.Compare(a.Mean, b.Mean), cmp.Compare(a.Weight, b.Weight)) })
	} else if len(c) == 2 && c[0].Mean > c[1].Mean {
		c[0], c[1] = c[1], c[0]
	}
}

// partition moves the middle centroid to its place, which it returns, with those of lesser means before it.
func partition(c []Centroid) (less int) {
	middle, last := (len(c)-1)/2, len(c)-1
	c[middle], c[last] = c[last], c[middle]
	pivot := c[last].Mean
	for i, next := range c[:last] {
		// The processor could not predict a branch here, so a centroid that stays is swapped with itself.
		moves := 0
		if next.Mean < pivot {
			moves = 1
		}
		to := i - (i-less)&-moves
		c[i], c[to] = c[to], next
		less += moves
	}
	c[less], c[last] = c[last], c[less]
	return less
}

// partitionEquals leaves equal centroids as one partition after another would, without its comparisons.
func partitionEquals(c []Centroid) {
	for ; len(c) > 2; c = c[1:] {
		middle, last := (len(c)-1)/2, len(c)-1
		c[0], c[middle], c[last] = c[middle], c[last], c[0]
	}
}
