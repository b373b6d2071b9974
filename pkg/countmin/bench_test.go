package countmin

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		const depth = 5
		s, err := New(size/depth, depth, nil)
		require.NoError(b, err)
		benchtest.Each(b, "Add", size, func(n int) { s.Add(items.Nth(n), 1) })
		benchtest.Each(b, "Count", size, func(n int) { s.Count(items.Nth(n)) })
		first, second := s.Clone(), s.Clone()
		benchtest.Each(b, "Merge", 1, func(int) { _ = s.Merge(Source{first, 1}, Source{second, 1}) })
	})
}
