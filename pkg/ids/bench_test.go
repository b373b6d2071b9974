package ids

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
)

func BenchmarkCalls(b *testing.B) {
	benchtest.Sizes(b, func(b *testing.B, size int) {
		b.Helper()
		var items benchtest.Items
		d := New()
		for n := range size {
			_, _ = d.Assign(items.Nth(n))
		}
		require.Equal(b, size, d.Len())
		benchtest.Each(b, "Offset", size, func(n int) { d.Offset(items.Nth(n * 7919 % size)) })
		benchtest.Each(b, "AppendName", size, func(n int) { d.AppendName(items[:0], uint32(n*7919%size)) })
		benchtest.Each(b, "Clone", 1, func(int) { d.Clone().Release() })
	})
}
