package str

import (
	"context"
	"sync"

	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A Lazy is a string that is computed after it has been stored, so that the work
// needs no lock. Whoever needs it first computes it; the others wait.
type Lazy struct {
	force func() *bitmap.Bitmap
	done  context.Context
	size  int
}

// NewLazy returns the string that compute will make in at most size bytes of
// memory. compute may read only clones.
func NewLazy(size int, compute func() *bitmap.Bitmap) *Lazy {
	done, finish := context.WithCancel(context.Background())
	l := &Lazy{size: size, done: done}
	l.force = sync.OnceValue(func() *bitmap.Bitmap {
		defer finish()
		return compute()
	})
	return l
}

// Force returns the string, for reading only.
func (l *Lazy) Force() *bitmap.Bitmap { return l.force() }

// Done reports whether Force would return at once.
func (l *Lazy) Done() bool { return l.done.Err() != nil }

// Computing returns a context that ends when the string has been computed.
func (l *Lazy) Computing() context.Context { return l.done }

// Size implements value.Object.
func (l *Lazy) Size() int { return l.size }

// Clone returns the result as a String.
func (l *Lazy) Clone() value.Object { return String{l.Force().Clone()} }

// Release implements value.Object.
func (l *Lazy) Release() {
	if l.Done() {
		l.Force().Release()
	}
}
