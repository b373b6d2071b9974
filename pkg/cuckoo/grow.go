package cuckoo

import (
	"math"

	"github.com/bitloom/bitloom/internal/base/paged"
)

// maxTables is as many as RedisBloom can count.
const maxTables = math.MaxUint16

// build returns an empty filter with n tables, the first of the given buckets.
func (s *settings) build(buckets uint64, n int) (*Filter, error) {
	f := &Filter{size: filterSize, kicks: uint16(s.kicks), expansion: uint16(s.expansion)}
	if err := f.extend(shape{buckets: buckets, bucketSize: s.bucketSize}, n, s.budgets); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Filter) grow(budgets []Budget) error {
	if f.expansion == 0 || len(budgets) == 0 && f.Skewed() {
		return ErrFull
	}
	return f.extend(f.newest().times(f.expansion), 1, budgets)
}

// extend appends n tables, starting with one of the given shape, or none at all.
func (f *Filter) extend(first shape, n int, budgets []Budget) error {
	if len(f.tables)+n > maxTables {
		return ErrTooLarge
	}
	bytes := 0
	for i, s := 0, first; i < n; i, s = i+1, s.times(f.expansion) {
		if s.buckets > paged.MaxLen/uint64(s.bucketSize) {
			return ErrTooLarge
		}
		bytes += s.footprint()
	}
	if err := paged.Ask(budgets, bytes); err != nil {
		return err
	}
	for i, s := 0, first; i < n; i, s = i+1, s.times(f.expansion) {
		f.tables = append(f.tables, table{slots: paged.New(s.len()), shape: s})
	}
	f.size += bytes
	return nil
}

// Skewed reports whether f is under a hundredth full and yet, with one more
// table, would be larger than both 1 MiB and 32 times its first table.
//
// Copies of one item all want the same two buckets, so each table takes only a
// few. With an expansion of 2, fewer than a hundred would grow f to gigabytes.
func (f *Filter) Skewed() bool {
	f.mustBeUsable()
	slots := 0
	for i := range f.tables {
		slots += f.tables[i].len()
	}
	grown := slots + f.newest().times(f.expansion).len()
	return f.items < (slots+99)/100 && grown > 1<<20 && grown > 32*f.tables[0].len()
}
