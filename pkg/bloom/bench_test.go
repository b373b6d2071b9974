package bloom

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		f, err := New(size, 0.01)
		require.NoError(b, err)
		for n := range size / 2 {
			_, _ = f.Add(items.Nth(n))
		}
		benchtest.Each(b, "Contains", size, func(n int) { f.Contains(items.Nth(n * 7919 % size)) })
		benchtest.Each(b, "Add", size/2, func(n int) { _, _ = f.Add(items.Nth(size + n)) })
		benchtest.Each(b, "Clone", 1, func(int) { f.Clone().Release() })
		other := f.Clone()
		benchtest.Each(b, "Merge", 1, func(int) { _ = f.Merge(other) })
	})
}
