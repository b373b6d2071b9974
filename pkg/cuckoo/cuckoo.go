package cuckoo

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

var (
	// ErrParameter reports a capacity or an option out of range.
	ErrParameter = errors.New("cuckoo: parameter out of range")
	// ErrFull reports that an item finds no room and the filter may not grow.
	ErrFull = errors.New("cuckoo: filter is full")
	// ErrTooLarge reports that a table's size or number cannot be represented.
	ErrTooLarge = errors.New("cuckoo: filter is too large")
	// ErrUnusable reports a filter that is a zero value or has been released. A method
	// that returns no error panics with it.
	ErrUnusable = errors.New("cuckoo: filter was not made by New, or has been released")
)

// A Filter is a cuckoo filter. Make one with [New] or [Filter.UnmarshalBinary].
type Filter struct {
	tables    []table // oldest first
	owner     cow.Owner
	size      int
	items     int
	deletes   int // since the last compaction
	kicks     uint16
	expansion uint16
}

const filterSize = int(unsafe.Sizeof(Filter{}))

// New returns an empty filter whose first table has about capacity slots, which
// must be at least two buckets. It usually grows before they are all taken.
func New(capacity int, options ...Option) (*Filter, error) {
	s := settings{bucketSize: DefaultBucketSize, kicks: DefaultKicks, expansion: DefaultExpansion}
	s.applyAll(options)
	if err := s.check(); err != nil {
		return nil, err
	}
	if capacity < 2*s.bucketSize {
		return nil, fmt.Errorf("%w: capacity %d is under two buckets of %d", ErrParameter, capacity, s.bucketSize)
	}
	if s.expansion > 0 {
		s.expansion = int(ceilPowerOfTwo(s.expansion))
	}
	return s.build(ceilPowerOfTwo(capacity/s.bucketSize), 1)
}

func ceilPowerOfTwo(n int) uint64 { return 1 << bits.Len(uint(n-1)) }

// Add adds one more copy of an item. After an error, [ErrFull] or [ErrTooLarge],
// the filter is unchanged. It refuses to grow a filter that is [Filter.Skewed].
func (f *Filter) Add(item []byte) error { return f.AddHash(HashOf(item)) }

// AddHash is Add for an item's hash. It asks the budgets only if the filter has to grow.
// With any budget, even a nil one, it is for the caller to refuse a skewed filter.
func (f *Filter) AddHash(h Hash, budgets ...Budget) error {
	if len(f.tables) == 0 {
		return ErrUnusable
	}
	for !f.place(h) {
		if err := f.grow(budgets); err != nil {
			return err
		}
	}
	f.items++
	return nil
}

func (f *Filter) place(h Hash) bool {
	for i := range slices.Backward(f.tables) {
		if f.tables[i].replace(&f.owner, h, empty, h.fingerprint) {
			return true
		}
	}
	return f.newest().kickIn(&f.owner, h, int(f.kicks))
}

func (f *Filter) newest() *table { return &f.tables[len(f.tables)-1] }

func (f *Filter) mustBeUsable() {
	if len(f.tables) == 0 {
		panic(ErrUnusable)
	}
}

// Contains reports whether f probably holds an item.
func (f *Filter) Contains(item []byte) bool { return f.ContainsHash(HashOf(item)) }

// ContainsHash is Contains for an item's hash.
func (f *Filter) ContainsHash(h Hash) bool {
	f.mustBeUsable()
	for i := range slices.Backward(f.tables) {
		if f.tables[i].find(h, h.fingerprint) >= 0 {
			return true
		}
	}
	return false
}

// Count returns at least the number of copies of an item that f holds. It also
// counts items with the same fingerprint and buckets, and counts twice in a
// table where the item's two buckets are one.
func (f *Filter) Count(item []byte) int {
	f.mustBeUsable()
	h, n := HashOf(item), 0
	for i := range f.tables {
		n += f.tables[i].count(h.bucket, h.fingerprint) + f.tables[i].count(h.other().bucket, h.fingerprint)
	}
	return n
}

// Delete removes one copy of an item and reports whether there was one. Once
// deletes exceed a tenth of the items, it also tries to empty the newest tables.
func (f *Filter) Delete(item []byte) bool {
	f.mustBeUsable()
	h := HashOf(item)
	for i := range slices.Backward(f.tables) {
		if f.tables[i].replace(&f.owner, h, h.fingerprint, empty) {
			f.noteDelete()
			return true
		}
	}
	return false
}

// Prefetch starts loading the memory that adding or testing h will need.
func (f *Filter) Prefetch(h Hash) {
	for i := len(f.tables) - 1; i >= 0 && f.tables[i].slots.OutgrowsCache(); i-- {
		f.tables[i].prefetch(h)
	}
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
	clone.tables = slices.Clone(f.tables)
	for i := range clone.tables {
		clone.tables[i].slots = f.tables[i].slots.Clone()
	}
	return &clone
}

// Release ends the use of f. It is optional, and spares the last of f's clones
// from copying the memory that they shared.
func (f *Filter) Release() {
	f.tables = nil
	f.owner.Leave()
}

// Info describes a filter.
type Info struct {
	Items      int
	Deletes    int // since the last compaction
	Tables     int
	Buckets    int // in the first table
	BucketSize int
	Kicks      int
	Expansion  int
}

// Info describes f.
func (f *Filter) Info() Info {
	f.mustBeUsable()
	return Info{
		Items: f.items, Deletes: f.deletes, Tables: len(f.tables),
		Buckets: int(f.tables[0].buckets), BucketSize: f.tables[0].bucketSize,
		Kicks: int(f.kicks), Expansion: int(f.expansion),
	}
}

// Len returns the number of items in f, copies included.
func (f *Filter) Len() int { return f.items }

// Tables returns the number of tables in f.
func (f *Filter) Tables() int { return len(f.tables) }
