package cuckoo

import (
	"cmp"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check returns an error if the sizes that f has recorded disagree with its tables.
// Only a fault in this package, or a data race, can cause one.
func (f *Filter) Check() error {
	if len(f.tables) == 0 {
		return ErrUnusable
	}
	var err error
	size := filterSize
	for i := range f.tables {
		t := &f.tables[i]
		err = cmp.Or(err, invariants.Total("a table's length", t.len(), t.slots.Len()))
		size += t.footprint()
	}
	return cmp.Or(err, invariants.Total("the filter's size", f.size, size))
}
