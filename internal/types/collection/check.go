package collection

import (
	"cmp"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check implements invariants.Checker.
func (s small) Check() error {
	p, count := s.open(), 0
	for at := headerLen; at < len(p); count++ {
		_, at = p.entry(at)
	}
	return invariants.Total("the collection's count", p.count(), count)
}

// Check implements invariants.Checker.
func (l *large) Check() error { return cmp.Or(l.tables[texts].Check(), l.tables[ids].Check()) }
