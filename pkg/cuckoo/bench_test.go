package cuckoo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		f, err := New(2 * size)
		require.NoError(b, err)
		for n := range size {
			_ = f.Add(items.Nth(n))
		}
		benchtest.Each(b, "Contains", 2*size, func(n int) { f.Contains(items.Nth(n * 7919 % (2 * size))) })
		benchtest.Each(b, "Count", size, func(n int) { f.Count(items.Nth(n)) })
		benchtest.Each(b, "DeleteAndAdd", size, func(n int) {
			f.Delete(items.Nth(n))
			_ = f.Add(items.Nth(n))
		})
		benchtest.Each(b, "Clone", 1, func(int) { f.Clone().Release() })
	})
}
