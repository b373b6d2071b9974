package bloom

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/murmur2"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

var (
	// ErrParameter reports a capacity, error rate or expansion out of range.
	ErrParameter = errors.New("bloom: parameter out of range")
	// ErrFull reports that a non-scaling filter has taken its capacity.
	ErrFull = errors.New("bloom: non-scaling filter is full")
	// ErrTooLarge reports that a link's size or error rate cannot be represented.
	ErrTooLarge = errors.New("bloom: filter is too large")
	// ErrUnusable reports a filter that is a zero value or has been released. A method
	// that returns no error panics with it.
	ErrUnusable = errors.New("bloom: filter was not made by New, or has been released")
)

// A Filter is a Bloom filter. Make one with [New] or [Filter.UnmarshalBinary].
type Filter struct {
	links      []link // oldest first
	owner      cow.Owner
	size       int
	expansion  uint32
	nonScaling bool
}

const filterSize = int(unsafe.Sizeof(Filter{}))

// New returns an empty filter that takes capacity items before it grows. The
// error rate lies between 0 and 1, and one over [MaxErrorRate] is taken as that.
func New(capacity int, errorRate float64, options ...Option) (*Filter, error) {
	s := settings{expansion: DefaultExpansion}
	s.applyAll(options)
	switch {
	case capacity < 1:
		return nil, fmt.Errorf("%w: capacity %d is not positive", ErrParameter, capacity)
	case !isRate(errorRate):
		return nil, fmt.Errorf("%w: error rate %v is not between 0 and 1", ErrParameter, errorRate)
	case s.expansion < 0 || s.expansion > MaxExpansion:
		return nil, fmt.Errorf("%w: expansion %d is not from 0 to %d", ErrParameter, s.expansion, MaxExpansion)
	}
	f := &Filter{size: filterSize, expansion: uint32(s.expansion), nonScaling: s.nonScaling || s.expansion == 0}
	errorRate = min(errorRate, MaxErrorRate)
	if !f.nonScaling {
		errorRate /= 2
	}
	if err := f.addLink(capacity, errorRate, s.budgets); err != nil {
		return nil, err
	}
	return f, nil
}

func isRate(x float64) bool { return x > 0 && x < 1 }

// A Hash is all that a filter needs to know of an item. It suits any filter.
type Hash struct{ start, step uint64 }

const hashSeed = 0xc6a4a7935bd1e995

// HashOf returns the hash of an item.
func HashOf(item []byte) Hash {
	start := murmur2.Sum64(item, hashSeed)
	return Hash{start: start, step: murmur2.Sum64(item, start)}
}

// Words returns h as plain numbers, from which [HashOfWords] makes it again.
func (h Hash) Words() [2]uint64 { return [2]uint64{h.start, h.step} }

// HashOfWords is the inverse of [Hash.Words].
func HashOfWords(words [2]uint64) Hash { return Hash{start: words[0], step: words[1]} }

// Add adds an item and reports whether it was new. A false positive counts as
// not new. After an error, [ErrFull] or [ErrTooLarge], the filter is unchanged.
func (f *Filter) Add(item []byte) (added bool, err error) { return f.AddHash(HashOf(item)) }

// AddHash is Add for an item's hash. It asks the budgets only if the filter has to grow.
func (f *Filter) AddHash(h Hash, budgets ...Budget) (added bool, err error) {
	if len(f.links) == 0 {
		return false, ErrUnusable
	}
	if newest := f.newest(); newest.items < newest.capacity {
		return !anyContains(f.links[:len(f.links)-1], h) && newest.add(&f.owner, h), nil
	}
	if f.ContainsHash(h) {
		return false, nil
	}
	if err := f.grow(budgets); err != nil {
		return false, err
	}
	return f.newest().add(&f.owner, h), nil
}

// Contains reports whether an item was probably added.
func (f *Filter) Contains(item []byte) bool { return f.ContainsHash(HashOf(item)) }

// ContainsHash is Contains for an item's hash.
func (f *Filter) ContainsHash(h Hash) bool {
	f.mustBeUsable()
	return anyContains(f.links, h)
}

func (f *Filter) mustBeUsable() {
	if len(f.links) == 0 {
		panic(ErrUnusable)
	}
}

// anyContains starts with the newest link, which holds the most items.
func anyContains(links []link, h Hash) bool {
	for i := range slices.Backward(links) {
		if links[i].contains(h) {
			return true
		}
	}
	return false
}

// Prefetch starts loading the memory that adding or testing h will need.
func (f *Filter) Prefetch(h Hash) {
	f.mustBeUsable()
	probes := f.newest().hashes
	for i := len(f.links) - 1; i >= 0 && f.links[i].array.OutgrowsCache(); i-- {
		f.links[i].prefetch(h, probes)
		probes = simd.ProbesAtOnce // few items are in any one older link
	}
}

func (f *Filter) newest() *link { return &f.links[len(f.links)-1] }

func (f *Filter) grow(budgets []Budget) error {
	if f.nonScaling {
		return ErrFull
	}
	newest := f.newest()
	if len(f.links) == maxLinks || int(f.expansion) > maxCapacity/newest.capacity {
		return ErrTooLarge
	}
	return f.addLink(newest.capacity*int(f.expansion), newest.errorRate/2, budgets)
}

func (f *Filter) addLink(capacity int, errorRate float64, budgets []Budget) error {
	s, ok := shapeFor(capacity, errorRate)
	if !ok {
		return ErrTooLarge
	}
	return f.extend(budgets, s)
}

// extend appends a link for each shape, or none at all.
func (f *Filter) extend(budgets []Budget, shapes ...shape) error {
	bytes := 0
	for _, s := range shapes {
		if s.bytes() > paged.MaxLen {
			return ErrTooLarge
		}
		bytes += s.footprint()
	}
	if err := paged.Ask(budgets, bytes); err != nil {
		return err
	}
	for _, s := range shapes {
		f.links = append(f.links, newLink(s))
	}
	f.size += bytes
	return nil
}

// Size returns the heap bytes that f holds. It counts pages that are shared with
// a clone, and those that are not allocated until they are first written.
func (f *Filter) Size() int { return f.size }

// Clone returns an independent filter with the same contents. The two share
// memory until either writes to it, and may be used on different goroutines.
// Clone may run while f is being read, but not written or cloned.
func (f *Filter) Clone() *Filter {
	f.mustBeUsable()
	clone := *f
	clone.owner = f.owner.Fork()
	clone.links = slices.Clone(f.links)
	for i := range clone.links {
		clone.links[i].array = f.links[i].array.Clone()
	}
	return &clone
}

// Release ends the use of f. It is optional, and spares the last of f's clones
// from copying the memory that they shared.
func (f *Filter) Release() {
	f.links = nil
	f.owner.Leave()
}
