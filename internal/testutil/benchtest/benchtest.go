// Package benchtest is what the engines' benchmarks share.
package benchtest

import (
	"encoding/binary"
	"fmt"
	"testing"
)

// Items makes the items of a benchmark, in memory that each call reuses.
type Items [12]byte

// Nth returns an item that no other n gives.
func (room *Items) Nth(n int) []byte {
	return binary.LittleEndian.AppendUint64(append(room[:0], "user"...), uint64(n))
}

// Sizes runs bench on an input that fits the processor's cache, and on one that does not.
func Sizes(b *testing.B, bench func(b *testing.B, size int)) {
	b.Helper()
	for _, size := range []int{1000, 4_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { bench(b, size) })
	}
}

// Each times call with a count that goes round from zero up to limit.
func Each(b *testing.B, name string, limit int, call func(n int)) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		for n := 0; b.Loop(); n++ {
			if n == limit {
				n = 0
			}
			call(n)
		}
	})
}
