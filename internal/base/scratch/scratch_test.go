package scratch

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestABorrowedSliceIsZeroWhateverWasLeftInIt(t *testing.T) {
	var pool Slices[int]
	for _, n := range []int{0, 100, 3, 100, 5000, maxKept, 200} {
		loan := pool.Borrow(n)
		require.Empty(t, loan.Items)
		require.True(t, n == cap(loan.Items) && !slices.Contains(loan.Items[:n], 1), n)
		for range n + 10 {
			loan.Items = append(loan.Items, 1)
		}
		loan.Items = nil
		loan.Return()
		loan.Return()
	}
}

func TestAnArenaKeepsItsStringsApartAndSaysWhatTheyCost(t *testing.T) {
	r := seeded.Rand(t)
	var a Arena
	for range 2 {
		var want, kept [][]byte
		size, cost := 0, 0
		for i := range 1000 {
			text := bytes.Repeat([]byte{byte(i)}, r.IntN(1<<r.IntN(18)))
			size, cost = size+len(text), cost+a.Cost(len(text))
			want, kept = append(want, text), append(kept, a.Clone(text))
			require.NotNil(t, kept[i])
		}
		require.True(t, slices.EqualFunc(want, kept, bytes.Equal))
		require.True(t, size <= cost && cost < size*5/4, "%d bytes cost %d", size, cost)
		a.Release()
	}
}

func TestAPoolResetsWhatIsPutBackAndMakesWhatItLacks(t *testing.T) {
	pool := Pool[int]{Reset: func(n *int) { *n = -1 }}
	require.Nil(t, pool.TryGet())
	n := pool.Get()
	require.Zero(t, *n)
	pool.Put(n)
	require.Equal(t, -1, *n)
}

func TestAGrownSliceIsLentAgainWithoutItsItems(t *testing.T) {
	var pool Slices[int]
	grow := func() {
		items := pool.Get()
		for range 100 {
			*items = append(*items, 1)
		}
		pool.Put(items)
	}
	grow()
	loan := pool.Borrow(100)
	require.NotContains(t, loan.Items[:100], 1)
	loan.Return()
	require.Empty(t, *pool.Get())
	require.Zero(t, heaptest.Allocations(t, 100, grow))
}
