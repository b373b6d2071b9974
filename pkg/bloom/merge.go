package bloom

import (
	"fmt"
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A ShapeError says how a source of [Filter.Merge] differs from the filters before it.
type ShapeError struct {
	Source    int    // its index among those that are not nil
	Property  string // "capacity", "error rate"…
	Got, Want any
}

func (e *ShapeError) Error() string {
	return fmt.Sprintf("bloom: source %d has %s %v, not %v", e.Source, e.Property, e.Got, e.Want)
}

// Merge adds to f every item of the sources, which may include f. It leaves out those
// that are nil. All must have been made with the same capacity, error rate and expansion;
// f grows to as many links as the longest has. After an error, such as a [*ShapeError],
// f is unchanged.
//
// Links are united one by one, so one may end up over its capacity and its error rate,
// as [Filter.FalsePositiveRate] then shows. Its number of items becomes an estimate
// from its bits, between the largest of the numbers and their sum, which is the same
// on every architecture.
func (f *Filter) Merge(sources ...*Filter) error {
	sources = withoutNil(sources)
	missing, err := f.linksMissing(sources)
	if err == nil {
		err = f.extend(nil, missing...)
	}
	if err != nil {
		return err
	}
	peers, seen := make([][]*link, len(f.links)), map[*Filter]bool{f: true}
	for _, source := range sources {
		for i := 0; i < len(source.links) && !seen[source]; i++ {
			peers[i] = append(peers[i], &source.links[i])
		}
		seen[source] = true
	}
	for i := range f.links {
		f.links[i].unite(&f.owner, peers[i])
	}
	return nil
}

// MergeSize returns what [Filter.Merge] would add to [Filter.Size], or the error that it
// would return.
func (f *Filter) MergeSize(sources ...*Filter) (bytes int, err error) {
	missing, err := f.linksMissing(withoutNil(sources))
	for _, s := range missing {
		bytes += s.footprint()
	}
	return bytes, err
}

func withoutNil(sources []*Filter) []*Filter {
	return slices.DeleteFunc(slices.Clone(sources), func(source *Filter) bool { return source == nil })
}

// linksMissing checks that the sources are like f, and returns the empty links that
// would make f as long as the longest.
func (f *Filter) linksMissing(sources []*Filter) (missing []shape, err error) {
	if len(f.links) == 0 {
		return nil, ErrUnusable
	}
	longest := f
	for i, source := range sources {
		if len(source.links) == 0 {
			return nil, fmt.Errorf("source %d: %w", i, ErrUnusable)
		}
		if err := source.differenceFrom(longest); err != nil {
			err.Source = i
			return nil, err
		}
		if len(source.links) > len(longest.links) {
			longest = source
		}
	}
	for _, l := range longest.links[len(f.links):] {
		l.items = 0
		missing = append(missing, l.shape)
	}
	return missing, nil
}

// differenceFrom compares the links that both filters have.
func (f *Filter) differenceFrom(other *Filter) *ShapeError {
	if f.Expansion() != other.Expansion() {
		return &ShapeError{Property: "expansion", Got: f.Expansion(), Want: other.Expansion()}
	}
	asGiven := 2.0 // New halves the rate of a filter that scales
	if f.nonScaling {
		asGiven = 1
	}
	for i := range min(len(f.links), len(other.links)) {
		got, want := &f.links[i], &other.links[i]
		properties := []ShapeError{
			{Property: "capacity", Got: got.capacity, Want: want.capacity},
			{Property: "error rate", Got: got.errorRate * asGiven, Want: want.errorRate * asGiven},
			{Property: "bit count", Got: got.bits, Want: want.bits},
			{Property: "hash count", Got: got.hashes, Want: want.hashes},
		}
		if at := slices.IndexFunc(properties, func(p ShapeError) bool { return p.Got != p.Want }); at >= 0 {
			return &properties[at]
		}
	}
	return nil
}

// unite sets the bits of links of the same shape. A page that none has written stays blank.
func (l *link) unite(owner *cow.Owner, peers []*link) {
	if len(peers) == 0 {
		return
	}
	before, after := 0, 0
	for at := 0; at < l.array.Len(); at += paged.PageSize {
		ones := simd.PopCount(l.array.Span(at, paged.PageSize))
		before += ones
		for _, peer := range peers {
			if theirs := peer.array.Span(at, paged.PageSize); simd.PopCount(theirs) > 0 {
				l.array.Claim(owner, at)
				page := l.array.Span(at, paged.PageSize)
				ones = simd.Boolean(simd.Or, page, page, theirs)
			}
		}
		after += ones
	}
	largest, sum := l.items, l.items
	for _, peer := range peers {
		largest, sum = max(largest, peer.items), min(sum+peer.items, maxCapacity)
	}
	if l.items = largest; after > before {
		l.items = max(largest, min(l.itemsBehind(after), sum))
	}
}

// itemsBehind estimates how many items it took to set so many bits.
func (s shape) itemsBehind(ones int) int {
	if ones == int(s.bits) {
		return maxCapacity
	}
	bits := float64(s.bits)
	return int(math.Round(-roundedLog((bits-float64(ones))/bits) * bits / float64(s.hashes)))
}
