// Package scratch lends slices for the length of a command. The collector is given little
// headroom, so making a slice and collecting it costs more than most work that is done in it.
package scratch

import (
	"slices"
	"sync"
	"unsafe"
)

// maxKept is the most bytes in a slice that is lent again.
const maxKept = 1 << 20

// A Pool lends slices. The zero value is ready to use.
type Pool[T any] struct{ idle sync.Pool }

// A Loan is a borrowed slice. The zero value has nothing to return.
type Loan[T any] struct {
	// Items may be resliced, or outgrown by append.
	Items []T
	lent  *[]T
	pool  *Pool[T]
}

// Borrow lends an empty slice with room for n items, which are zero.
func (p *Pool[T]) Borrow(n int) Loan[T] {
	if n*int(unsafe.Sizeof(*new(T))) > maxKept {
		return Loan[T]{Items: make([]T, 0, n)}
	}
	lent, ok := p.idle.Get().(*[]T)
	if !ok {
		lent = new([]T)
	}
	*lent = slices.Grow((*lent)[:0], n)[:n]
	return Loan[T]{(*lent)[:0:n], lent, p}
}

// Return ends the loan. Nothing that the items point to is kept alive.
func (l *Loan[T]) Return() {
	if l.lent != nil {
		clear(*l.lent)
		l.pool.idle.Put(l.lent)
	}
	*l = Loan[T]{}
}
