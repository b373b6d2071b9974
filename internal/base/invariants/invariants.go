// Package invariants makes hidden faults show in tests. It does nothing, and costs nothing,
// unless the program is built with the tag "invariants".
//
// With the tag, memory is poisoned as it goes back to a pool. Code that still reads it then gets
// nonsense at once, instead of the right bytes until the day that somebody else borrows them.
// Structures also compare their running totals with their contents, so a fault shows near its cause.
package invariants

import (
	"fmt"
	"math/rand/v2"
)

// PoisonByte fills recycled memory. It has both set and clear bits, and is not ASCII.
const PoisonByte = 0xdb

// Poison overwrites all the capacity of p, which nothing may use any more.
func Poison(p []byte) {
	if On && cap(p) > 0 {
		p = p[:cap(p)]
		p[0] = PoisonByte
		for filled := 1; filled < len(p); filled *= 2 {
			copy(p[filled:], p[:filled])
		}
	}
}

// A Checker is a structure that can test its own rules.
type Checker interface {
	// Check returns the first broken rule that it finds. It only reads, in time proportional to Size.
	Check() error
	// Size returns the bytes that the structure holds.
	Size() int
}

// Broken starts the text of Verify's panic, which a server logs when it recovers from one.
const Broken = "an invariant is broken"

// bytesPerCall is how much Verify checks on average.
const bytesPerCall = 1 << 10

// Verify panics if v is a Checker that fails its check. It always checks a small one. The
// larger one is, the less often it is checked, so it is cheap to call after every change.
func Verify(v any) {
	if On {
		verify(v)
	}
}

func verify(v any) {
	c, ok := v.(Checker)
	if !ok || rand.IntN(max(c.Size(), 1)) >= bytesPerCall {
		return
	}
	if err := c.Check(); err != nil {
		panic(fmt.Errorf("%s in %T: %w", Broken, v, err))
	}
}

// Total returns an error unless a running total is what a recount gave.
func Total(name string, recorded, actual int) error {
	if recorded != actual {
		return fmt.Errorf("%s is recorded as %d but is %d", name, recorded, actual)
	}
	return nil
}
