package tdigest

import (
	"errors"
	"math"
)

// ErrLayout reports a [Layout] that no digest has.
var ErrLayout = errors.New("tdigest: invalid layout")

// A Layout is all of a digest, with its buffer merged.
type Layout struct {
	Compression  int
	Compressions int64
	// Min and Max mean nothing if there are no centroids.
	Min, Max float64
	// Weight is the number of values.
	Weight    float64
	Centroids []Centroid
}

// Layout is a query that returns the layout of d. Its centroids must not be changed, and are valid until d is written.
func (d *Digest) Layout() Layout {
	s := d.summary()
	return Layout{
		Compression: s.stats.Compression, Compressions: s.stats.Compressions,
		Min: s.min, Max: s.max, Weight: s.weight(), Centroids: s.centroids,
	}
}

// LoadLayout returns the digest that has a layout, and takes over its centroids.
func LoadLayout(l Layout) (*Digest, error) {
	d, err := New(l.Compression)
	if err != nil || len(l.Centroids) == 0 && l.Weight == 0 {
		return d, err
	}
	if !l.sound() || len(l.Centroids) > d.stats.Capacity()+overfill {
		return nil, ErrLayout
	}
	d.stats.Merged, d.stats.MergedWeight, d.stats.Compressions = len(l.Centroids), l.Weight, l.Compressions
	d.min, d.max, d.centroids = l.Min, l.Max, l.Centroids
	return d, nil
}

// overfill is how many centroids a digest may have beyond its capacity. With a tiny
// compression and a huge count, merging can leave more than there is room for.
const overfill = 64

// sound does not ask for an exact total or a strict order, since rounding can upset both.
func (l Layout) sound() bool {
	sum := 0.0
	for _, c := range l.Centroids {
		if notFinite(c.Mean) || !isCount(c.Weight) {
			return false
		}
		sum += c.Weight
	}
	return isCount(l.Weight) && sum > 0 && sum < 2*l.Weight && !notFinite(l.Min) && !notFinite(l.Max) && l.Min <= l.Max
}

func isCount(x float64) bool { return x >= 1 && x < math.MaxInt64 && x == math.Trunc(x) }
