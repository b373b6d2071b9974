package scratch

import (
	"slices"
	"unsafe"
)

// maxKept is the most bytes in a slice that is lent again.
const maxKept = 1 << 20

func worthKeeping[T any](n int) bool { return n*int(unsafe.Sizeof(*new(T))) <= maxKept }

// Slices lends slices. The zero value is ready to use.
type Slices[T any] struct{ idle Pool[[]T] }

// A Loan is a borrowed slice. The zero value has nothing to return.
type Loan[T any] struct {
	// Items may be resliced, or outgrown by append.
	Items []T
	lent  *[]T
	owner *Slices[T]
}

// Borrow lends an empty slice with room for n items, which are zero.
func (s *Slices[T]) Borrow(n int) Loan[T] {
	if !worthKeeping[T](n) {
		return Loan[T]{Items: make([]T, 0, n)}
	}
	lent := s.idle.Get()
	*lent = slices.Grow(*lent, n)[:n]
	return Loan[T]{(*lent)[:0:n], lent, s}
}

// Return ends the loan. Nothing that the items point to is kept alive.
func (l *Loan[T]) Return() {
	if l.lent != nil {
		l.owner.keep(l.lent)
	}
	*l = Loan[T]{}
}

// Get lends an empty slice to a borrower that cannot tell the length beforehand, and only
// appends. The room that it adds is lent again.
func (s *Slices[T]) Get() *[]T { return s.idle.Get() }

// Put takes back a slice from Get.
func (s *Slices[T]) Put(lent *[]T) {
	if worthKeeping[T](cap(*lent)) {
		s.keep(lent)
	}
}

func (s *Slices[T]) keep(lent *[]T) {
	clear(*lent)
	*lent = (*lent)[:0]
	s.idle.Put(lent)
}
