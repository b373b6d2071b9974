package bloom

import (
	"cmp"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check returns an error if the sizes that f has recorded disagree with its links.
// Only a fault in this package, or a data race, can cause one.
func (f *Filter) Check() error {
	if len(f.links) == 0 {
		return ErrUnusable
	}
	var err error
	size := filterSize
	for i := range f.links {
		l := &f.links[i]
		err = cmp.Or(err, invariants.Total("a link's length", l.bytes(), l.array.Len()))
		size += l.footprint()
	}
	return cmp.Or(err, invariants.Total("the filter's size", f.size, size))
}
