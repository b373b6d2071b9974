// Package tdigest implements the t-digest, which estimates the quantiles of a stream of numbers
// in memory that does not grow with the stream.
//
// A digest is a sorted list of centroids, each the mean and the count of some neighbouring values.
// Centroids are small near both ends, so the 99.9th percentile is more exact than the median. A
// greater compression keeps more centroids, and 100 is usual. New values wait in a buffer, and
// are merged into the centroids when that is full.
//
// A query sees the buffered values too, but merges them only into a copy, which it keeps for the
// next query. So a digest depends on nothing but its writes, and may be read from several
// goroutines, though not while it is written.
//
// The arithmetic is that of RedisBloom's TDIGEST commands, which merge the buffer at every query.
// Call [Digest.Compress] before a query to get their results, digit for digit.
package tdigest

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"
)

const (
	// MaxCompression is the greatest compression.
	MaxCompression = 1_000_000
	// MaxCount is the most values that a digest takes.
	MaxCount = 1 << 62
)

// Errors of [New], [Digest.Add] and [Digest.Merge].
var (
	ErrCompression = errors.New("tdigest: compression is out of range")
	ErrValue       = errors.New("tdigest: value is not finite")
	ErrOverflow    = errors.New("tdigest: too many values")
	ErrUnusable    = errors.New("tdigest: digest was not made by New")
)

// A Centroid stands for Weight values with the given mean.
type Centroid struct{ Mean, Weight float64 }

// CentroidSize is the memory that a centroid or a buffered value takes.
const CentroidSize = int(unsafe.Sizeof(Centroid{}))

// A Digest is a t-digest. Make one with [New] or [Digest.UnmarshalBinary].
type Digest struct {
	state
	// queried is the state with its buffer merged, if a query has needed that since the last write.
	queried atomic.Pointer[state]
}

type state struct {
	stats    Stats
	min, max float64
	// centroids has the merged ones in order, and then the buffer.
	centroids []Centroid
}

// Stats describe how a digest holds its values.
type Stats struct {
	Compression int
	// Merged and Buffered count centroids, and the two weights count the values in them.
	Merged, Buffered             int
	MergedWeight, BufferedWeight float64
	// Compressions is how often the buffer has been merged.
	Compressions int64
}

// Capacity returns how many centroids and buffered values there is room for.
func (s Stats) Capacity() int { return 6*s.Compression + 10 }

// New returns an empty digest, which takes memory as it needs it, up to [Digest.Size].
func New(compression int) (*Digest, error) {
	if compression < 1 || compression > MaxCompression {
		return nil, ErrCompression
	}
	d := &Digest{state: state{stats: Stats{Compression: compression}}}
	d.Reset()
	return d, nil
}

// Reset empties d, and keeps its compression.
func (d *Digest) Reset() {
	d.state = state{stats: Stats{Compression: d.stats.Compression}, min: math.MaxFloat64, max: -math.MaxFloat64, centroids: d.centroids[:0]}
	d.forgetQueries()
}

// Add records values. After an error d is unchanged.
func (d *Digest) Add(values ...float64) error {
	if slices.ContainsFunc(values, notFinite) {
		return ErrValue
	}
	if err := d.admit(float64(len(values))); err != nil {
		return err
	}
	for _, x := range values {
		d.push(Centroid{Mean: x, Weight: 1})
	}
	d.forgetQueries()
	return nil
}

// Merge records the values of another digest, which may be d. After an error d is unchanged.
func (d *Digest) Merge(other *Digest) error {
	if err := d.admit(other.weight()); err != nil {
		return err
	}
	centroids := other.summary().centroids
	if other == d {
		centroids = slices.Clone(centroids)
	}
	d.Compress()
	for _, c := range centroids {
		d.push(c)
	}
	d.min, d.max = min(d.min, other.min), max(d.max, other.max)
	return nil
}

// Compress merges the buffer into the centroids. That changes no estimate until more values arrive.
func (d *Digest) Compress() {
	if merged := d.queried.Load(); merged != nil {
		d.stats, d.centroids = merged.stats, append(d.centroids[:0], merged.centroids...)
		d.forgetQueries()
	} else {
		d.compress()
	}
}

// Queried reports whether a query since the last write has had to merge the buffer into a copy.
func (d *Digest) Queried() bool { return d.queried.Load() != nil }

// Stats describes d as its latest query saw it, or as it is if a write came later.
func (d *Digest) Stats() Stats {
	if merged := d.queried.Load(); merged != nil {
		return merged.stats
	}
	return d.stats
}

// Count returns how many values d has recorded.
func (d *Digest) Count() int64 { return int64(d.weight()) }

// Min returns the least value, or NaN if there is none.
func (d *Digest) Min() float64 { return d.unlessEmpty(d.min) }

// Max returns the greatest value, or NaN if there is none.
func (d *Digest) Max() float64 { return d.unlessEmpty(d.max) }

// Size returns about the most heap bytes that d will hold, with the copy that queries keep.
func (d *Digest) Size() int {
	return int(unsafe.Sizeof(Digest{})+unsafe.Sizeof(state{})) + (d.stats.Capacity()+d.stats.Compression)*CentroidSize
}

// Clone returns an independent digest with the same contents.
func (d *Digest) Clone() *Digest {
	clone := &Digest{state: d.state}
	clone.centroids = slices.Clone(d.centroids)
	clone.queried.Store(d.queried.Load())
	return clone
}

func (d *Digest) forgetQueries() {
	if d.Queried() { // a store costs much more than a load
		d.queried.Store(nil)
	}
}

func (s *state) weight() float64 { return s.stats.MergedWeight + s.stats.BufferedWeight }

func (s *state) unlessEmpty(x float64) float64 {
	if len(s.centroids) == 0 {
		return math.NaN()
	}
	return x
}

// admit returns why s cannot take so many more values.
func (s *state) admit(weight float64) error {
	switch {
	case s.stats.Compression == 0:
		return ErrUnusable
	case s.weight()+weight > MaxCount:
		return ErrOverflow
	}
	return nil
}

// push adds a centroid to the buffer.
func (s *state) push(c Centroid) {
	if len(s.centroids) >= s.stats.Capacity()-1 {
		s.compress()
	}
	if n := len(s.centroids); n == cap(s.centroids) { // append would grow past the capacity
		s.centroids = append(make([]Centroid, 0, max(min(4*n+4, s.stats.Capacity()), n+1)), s.centroids...)
	}
	s.centroids = append(s.centroids, c)
	s.stats.Buffered++
	s.stats.BufferedWeight += c.Weight
	if c.Mean < s.min {
		s.min = c.Mean
	}
	if c.Mean > s.max {
		s.max = c.Mean
	}
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
