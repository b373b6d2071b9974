package countmin

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var item = pagedtest.Item

func sketch(t *testing.T, width, depth int) *Sketch {
	t.Helper()
	s, err := New(width, depth, nil)
	require.NoError(t, err)
	return s
}

func counters(s *Sketch) (all []byte) {
	for s.Storage().Len(len(all)) > 0 {
		all = append(all, s.Storage().View(len(all), math.MaxInt)...)
	}
	return all
}

func TestEstimatesAreNeverLowAndSeldomFarTooHigh(t *testing.T) {
	const errorRate, probability = 0.002, 0.05
	width, depth := Dimensions(errorRate, probability)
	s, r, truth := sketch(t, width, depth), seeded.Rand(t), make([]uint32, 5000)
	for range 30_000 {
		i, n := r.IntN(1+r.IntN(len(truth))), r.Uint32N(9)
		truth[i] += n
		require.Equal(t, s.Add(item(i), uint64(n)), s.Count(item(i)))
	}
	farOff := 0
	for i, want := range truth {
		require.GreaterOrEqual(t, s.Count(item(i)), want)
		if float64(s.Count(item(i))-want) > errorRate*float64(s.Total()) {
			farOff++
		}
	}
	assert.Less(t, float64(farOff), probability*float64(len(truth)))
}

func TestCountsStopInsteadOfWrapping(t *testing.T) {
	s := sketch(t, 10, 2)
	for range 3 {
		assert.EqualValues(t, MaxCount, s.Add(item(1), math.MaxUint64))
		assert.EqualValues(t, math.MaxInt64, s.Total())
	}
}

func TestImpossibleShapesAreRefusedBeforeTheyAllocate(t *testing.T) {
	for shape, want := range map[[2]int]error{
		{0, 1}: ErrWidth, {1, 0}: ErrDepth, {1, -1}: ErrDepth, {1, MaxDepth + 1}: ErrDepth, {1 << 32, 1}: ErrTooLarge,
		{1 << 31, 1000}: ErrTooLarge, {math.MaxInt, math.MaxInt}: ErrTooLarge, {1 << 30, 5}: pagedtest.ErrRefused,
	} {
		_, err := New(shape[0], shape[1], pagedtest.AdmitUpTo(1<<20))
		assert.ErrorIs(t, err, want, shape)
	}
}

func TestAMergeIsTheSketchOfAllStreamsAndLeavesClonesAlone(t *testing.T) {
	a, b, want := sketch(t, 9001, 3), sketch(t, 9001, 3), sketch(t, 9001, 3)
	for i := range 5000 {
		a.Add(item(i), 2)
		b.Add(item(3*i), 1)
		want.Add(item(i), 4)
		want.Add(item(3*i), 5)
	}
	clone, before := a.Clone(), counters(a)
	require.NoError(t, a.Merge(Source{a, 3}, Source{b, 5}, Source{a, -1}))
	assert.Equal(t, counters(want), counters(a))
	assert.Equal(t, want.Total(), a.Total())
	a.Add(item(1), 1)
	assert.Equal(t, before, counters(clone))
}

func TestAFailedMergeChangesNothing(t *testing.T) {
	s, small, large := sketch(t, 9001, 3), sketch(t, 9001, 3), sketch(t, 9001, 3)
	s.Add(item(0), 1)
	small.Add(item(1), 4)
	large.Add(item(2), MaxCount)
	before := counters(s)
	for _, sources := range [][]Source{
		{{large, 2}}, {{small, -1}}, {{large, 1}, {small, -1}}, {{small, 1 << 62}}, {{small, math.MinInt64}},
		slices.Repeat([]Source{{s, 1 << 62}}, 4),
	} {
		require.ErrorIs(t, s.Merge(sources...), ErrOverflow)
	}
	require.ErrorIs(t, s.Merge(Source{sketch(t, 3, 9001/9), 1}), ErrShape)
	assert.Equal(t, before, counters(s))
	assert.EqualValues(t, 1, s.Total())
}
