package order

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestFirstGivesTheStartOfAFullSortAndLosesNothing(t *testing.T) {
	random := seeded.Rand(t)
	for range 2000 {
		items, values := make([]int, random.IntN(200)), 1+random.IntN(300)
		for i := range items {
			items[i] = random.IntN(values)
		}
		want, n := slices.Sorted(slices.Values(items)), random.IntN(len(items)+1)
		first(items, n, func(a, b *int) int { return *a - *b }, random.IntN(30))
		require.True(t, slices.Equal(want[:n], items[:n]), "%d of %v", n, items)
		require.Equal(t, want, slices.Sorted(slices.Values(items)))
	}
}
