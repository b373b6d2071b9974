package topk

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		const depth = 5
		s, err := New(Shape{K: min(size/100, 1000), Width: size / depth, Depth: depth, Decay: 0.9}, nil)
		require.NoError(b, err)
		// Each is drawn about as often as the inverse of its rank.
		popular := make([]int, 100_000)
		for i := range popular {
			popular[i] = int(math.Pow(1e6, float64(i*7919%len(popular))/float64(len(popular))))
			s.Add(items.Nth(popular[i]), 1)
		}
		benchtest.Each(b, "Add", len(popular), func(n int) { s.Add(items.Nth(popular[n]), 1) })
		benchtest.Each(b, "Contains", len(popular), func(n int) { s.Contains(items.Nth(popular[n])) })
		benchtest.Each(b, "List", 1, func(int) { s.List() })
	})
}
