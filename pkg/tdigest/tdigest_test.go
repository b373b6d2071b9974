package tdigest

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

// test/differential compares the digits with RedisBloom's.

func digestOf(tb testing.TB, compression int, values ...float64) *Digest {
	tb.Helper()
	d, err := New(compression)
	require.NoError(tb, err)
	require.NoError(tb, d.Add(values...))
	return d
}

func draw(n int, value func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value()
	}
	return values
}

func TestEstimatesAreCloseInRankAndCloserAtTheEnds(t *testing.T) {
	random := seeded.Rand(t)
	for name, value := range map[string]func() float64{"uniform": random.Float64, "normal": random.NormFloat64, "exponential": random.ExpFloat64} {
		values := draw(50_000, value)
		whole, merged := digestOf(t, 100, values...), digestOf(t, 100)
		for part := range slices.Chunk(values, 3000) {
			require.NoError(t, merged.Merge(digestOf(t, 100, part...)))
		}
		slices.Sort(values)
		for _, d := range []*Digest{whole, merged} {
			for _, q := range []float64{0.001, 0.01, 0.25, 0.5, 0.9, 0.99, 0.999} {
				rank, _ := slices.BinarySearch(values, d.Quantile(q))
				assert.InDelta(t, q, float64(rank)/50_000, 0.3*q*(1-q), "%s quantile", name)
				assert.InDelta(t, q, d.CDF(values[int(q*50_000)]), 0.3*q*(1-q), "%s CDF", name)
			}
			assert.Equal(t, []float64{values[0], values[49_999]}, []float64{d.Quantile(0), d.Quantile(1)})
			assert.EqualValues(t, 50_000, d.Count())
		}
	}
}

func TestQueriesChangeNothingThatFollows(t *testing.T) {
	random, queried, untouched := seeded.Rand(t), digestOf(t, 20), digestOf(t, 20)
	for range 100 {
		values := draw(random.IntN(40), random.NormFloat64)
		require.NoError(t, queried.Add(values...))
		require.NoError(t, untouched.Add(values...))
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() { queried.Quantile(0.5) })
		}
		readers.Wait()
	}
	assert.Equal(t, untouched.Layout(), queried.Layout())
}

func TestACloneIsIndependent(t *testing.T) {
	d := digestOf(t, 10, 3, 1, 2)
	d.Quantile(0.5)
	clone := d.Clone()
	d.Compress()
	require.NoError(t, d.Add(7, 8, 9))
	assert.Equal(t, digestOf(t, 10, 3, 1, 2).Layout(), clone.Layout())
}

func TestALoneValueIsEveryQuantile(t *testing.T) {
	d := digestOf(t, 100, 7)
	assert.Equal(t, []float64{7, 7, 0.5, 7}, []float64{d.Quantile(0), d.Quantile(0.9), d.CDF(7), d.TrimmedMean(0.1, 0.9)})
	assert.Equal(t, d.Layout(), codectest.Reload(t, d).Layout())
}

func TestEstimatesAreInOrderAndInRangeWhateverTheValues(t *testing.T) {
	random := seeded.Rand(t)
	for range 200 {
		choices := []float64{-math.MaxFloat64, math.MaxFloat64, 1e308, -1e308, 0, 1, 5e-324}[random.IntN(4):]
		d := digestOf(t, 1+random.IntN(30), draw(1+random.IntN(500), func() float64 { return choices[random.IntN(len(choices))] })...)
		previous := d.Min()
		for rank := range d.Count() + 1 {
			x := d.Quantile(float64(rank) / float64(d.Count()))
			require.True(t, x >= d.Min() && x <= d.Max() && x >= previous-math.Abs(previous)*1e-12-1e-320, "%v after %v", x, previous)
			require.True(t, isFraction(d.CDF(x)), d.CDF(x))
			previous = x
		}
		require.False(t, notFinite(d.TrimmedMean(0.3, 0.9)))
		codectest.Reload(t, d)
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	for _, compression := range []int{0, -1, MaxCompression + 1} {
		_, err := New(compression)
		require.ErrorIs(t, err, ErrCompression)
	}
	require.ErrorIs(t, new(Digest).Add(1), ErrUnusable)
	d := digestOf(t, 1, 1, 2)
	require.ErrorIs(t, d.Add(3, math.NaN()), ErrValue)
	require.ErrorIs(t, d.Add(3, math.Inf(-1)), ErrValue)
	for range 61 {
		require.NoError(t, d.Merge(d))
	}
	require.ErrorIs(t, d.Merge(d), ErrOverflow)
	assert.EqualValues(t, MaxCount, codectest.Reload(t, d).Count())
	assert.InDelta(t, 2, d.Max(), 0)
}

func TestSortingFinishesPastItsDepth(t *testing.T) {
	random := seeded.Rand(t)
	for depth := range 12 {
		centroids := make([]Centroid, 300)
		for i := range centroids {
			centroids[i] = Centroid{Mean: float64(random.IntN(9)), Weight: float64(i)}
		}
		sorted := slices.Clone(centroids)
		quicksort(sorted, depth)
		assert.True(t, slices.IsSortedFunc(sorted, func(a, b Centroid) int { return cmp.Compare(a.Mean, b.Mean) }))
		assert.ElementsMatch(t, centroids, sorted)
	}
}

func TestAFullDigestStaysWithinItsSizeAndAddsWithoutAllocating(t *testing.T) {
	random := seeded.Rand(t)
	d := digestOf(t, 100, draw(100_000, random.Float64)...)
	assert.Zero(t, heaptest.Allocations(t, 2000, func() { _ = d.Add(random.Float64()) }))
	assert.Less(t, (cap(d.centroids)+len(d.Layout().Centroids))*CentroidSize, d.Size())
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c07746469676573740164000000020000000100000000000000000000000000f03f00000000000014400000000000000040000000000000f03f000000000000f03f0000000000001440000000000000f03f4eca56a5"
	d := codectest.CheckGolden(t, digestOf(t, 100, 5, 1), golden, ErrBinary)
	assert.Equal(t, []Centroid{{1, 1}, {5, 1}}, d.Layout().Centroids)
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(d *Digest) {
		d.CDF(d.Quantile(0.5))
		_ = d.Add(1)
		d.TrimmedMean(0, 1)
	}, digestOf(f, 100, 5, 1), digestOf(f, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9))
}
