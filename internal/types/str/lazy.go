package str

import (
	"context"
	"fmt"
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
	err   error // set before done
}

// NewLazy returns the string that compute will make in at most size bytes of
// memory. compute may read only clones.
func NewLazy(size int, compute func() *bitmap.Bitmap) *Lazy {
	done, finish := context.WithCancel(context.Background())
	l := &Lazy{size: size, done: done}
	l.force = sync.OnceValue(func() (result *bitmap.Bitmap) {
		defer finish()
		if err := bitmap.Try(func() { result = compute() }); err != nil {
			l.err, result = fmt.Errorf("the value could not be computed: %w", err), new(bitmap.Bitmap)
		}
		return result
	})
	return l
}

// Force returns the string, for reading only.
func (l *Lazy) Force() *bitmap.Bitmap { return l.force() }

// Err forces the string, and returns an error if a cold file has failed on the way. Its command has succeeded
// by then, so the key keeps the Lazy, which can be neither read nor saved.
func (l *Lazy) Err() error {
	l.Force()
	return l.err
}

// Done reports whether Force would return at once.
func (l *Lazy) Done() bool { return l.done.Err() != nil }

// Computing returns a context that ends when the string has been computed.
func (l *Lazy) Computing() context.Context { return l.done }

// Size implements value.Object.
func (l *Lazy) Size() int { return l.size }

// Clone returns the result as a String, if there is one.
func (l *Lazy) Clone() value.Object {
	if l.Err() != nil {
		return l
	}
	return String{l.Force().Clone()}
}

// Release implements value.Object.
func (l *Lazy) Release() {
	if l.Done() && l.err == nil {
		l.Force().Release()
	}
}
