package bloom

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// drawItems returns items of many lengths, among which some repeat.
func drawItems(r *rand.Rand, n, distinct int) [][]byte {
	items := make([][]byte, n)
	for i := range items {
		id := r.IntN(distinct)
		items[i] = []byte(strings.Repeat(strconv.Itoa(id), []int{1, 2, 3, 5, 9, 1, 4, 90}[id%61%8]))
	}
	return items
}

func TestBatchesGiveTheAnswersAndTheBitsOfOneItemAtATime(t *testing.T) {
	r := seeded.Rand(t)
	errBudget := errors.New("over budget")
	for range 120 {
		capacity, errorRate := []int{1, 7, 100, 600, 300_000}[r.IntN(5)], []float64{0.25, 0.01, 0.001, 1e-9}[r.IntN(4)]
		expansion := Expansion([]int{0, 1, 2, 4}[r.IntN(4)])
		batched, single := mustNew(t, capacity, errorRate, expansion), mustNew(t, capacity, errorRate, expansion)
		mostLinks := 1 + r.IntN(12)
		budgetOf := func(f *Filter) Budget {
			return func(int) error {
				if len(f.links) == mostLinks {
					return errBudget
				}
				return nil
			}
		}
		for range 4 {
			items := drawItems(r, r.IntN(2<<r.IntN(11)), 3000)
			clone, cloned := batched.Clone(), marshal(t, batched)
			want := []bool{true}
			var wantErr error
			for _, item := range items {
				var added bool
				if added, wantErr = single.AddHash(HashOf(item), budgetOf(single)); wantErr != nil {
					break
				}
				want = append(want, added)
			}
			got, err := batched.AddEach([]bool{true}, items, budgetOf(batched))
			require.Equal(t, wantErr, err)
			require.Equal(t, want, got)
			require.Equal(t, marshal(t, single), marshal(t, batched))
			require.Equal(t, cloned, marshal(t, clone))

			items, want = drawItems(r, r.IntN(2<<r.IntN(11)), 6000), []bool{true}
			for _, item := range items {
				want = append(want, single.Contains(item))
			}
			require.Equal(t, want, batched.ContainsEach([]bool{true}, items))
		}
	}
}

func marshal(t *testing.T, f *Filter) []byte {
	t.Helper()
	data, err := f.MarshalBinary()
	require.NoError(t, err)
	return data
}

func TestBatchesTakeTheMostProbesThatALinkCanHave(t *testing.T) {
	f, items := mustNew(t, 100, 5e-324, NonScaling()), drawItems(seeded.Rand(t), 50, 1<<30)
	require.Equal(t, maxHashes, f.newest().hashes)
	added, err := f.AddEach(nil, items)
	require.NoError(t, err)
	assert.NotContains(t, added, false)
	assert.Equal(t, added, f.ContainsEach(nil, items))
}

func TestBatchesRefuseAnUnusableFilter(t *testing.T) {
	_, err := new(Filter).AddEach(nil, nil)
	require.ErrorIs(t, err, ErrUnusable)
	assert.PanicsWithValue(t, ErrUnusable, func() { new(Filter).ContainsEach(nil, nil) })
}
