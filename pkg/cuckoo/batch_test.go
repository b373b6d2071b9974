package cuckoo

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
)

func TestBatchesGiveTheAnswersOfOneItemAtATime(t *testing.T) {
	for _, capacity := range []int{64, 1 << 20} {
		f, err := New(capacity)
		require.NoError(t, err)
		var items [][]byte
		var hashes []Hash
		for n := range 3*batchSize + 5 {
			items, hashes = append(items, pagedtest.Item(n)), append(hashes, HashOf(pagedtest.Item(n)))
			if n%3 > 0 {
				require.NoError(t, f.Add(items[n]))
			}
		}
		want := []bool{true}
		for n, item := range items {
			want = append(want, f.Contains(item))
			require.Equal(t, want, f.ContainsEach([]bool{true}, items[:n+1]))
		}
		require.Equal(t, hashes, slices.Collect(f.Hashes(items)))
	}
}
