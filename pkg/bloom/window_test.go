package bloom

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

const (
	second int64 = 1000
	minute       = 60 * second
	hour         = 60 * minute
	// midnight begins 2027.
	midnight = 1_798_761_600 * second
)

func windowed(tb testing.TB, capacity int, errorRate float64, window int64) *Windowed {
	tb.Helper()
	w, err := NewWindowed(capacity, errorRate, int(window/second))
	require.NoError(tb, err)
	return w
}

// serials returns distinct items.
func serials(first uint64, count int) [][]byte {
	text := make([]byte, 0, 8*count)
	for i := range uint64(count) {
		text = le.AppendUint64(text, first+i)
	}
	return slices.Collect(slices.Chunk(text, 8))
}

func shareFound(w *Windowed, items [][]byte, now int64) float64 {
	found := 0
	for _, held := range w.ContainsEach(make([]bool, 0, len(items)), items, now) {
		if held {
			found++
		}
	}
	return float64(found) / float64(len(items))
}

func TestAnItemIsFoundForAWindowAfterItsLastAddAndGoneAQuarterLater(t *testing.T) {
	r := seeded.Rand(t)
	for _, window := range []int64{second, 7 * second, 24 * hour} {
		w, items, now := windowed(t, 200, 1e-15, window), serials(r.Uint64(), 200), midnight
		lastAdded := make([]int64, len(items))
		for range 20_000 {
			step := []int64{window / 100, window / 100, 2}[r.IntN(3)]
			if r.IntN(500) == 0 {
				step = 3 * window
			}
			now += r.Int64N(step)
			i := r.IntN(len(items))
			found, age := w.Contains(items[i], now), now-lastAdded[i]
			if age <= window && !found || age >= window+window/4 && found {
				require.Failf(t, "wrong answer", "%d ms after an add, with a window of %d", age, window)
			}
			if r.IntN(2) == 0 {
				require.Equal(t, !found, w.Add(items[i], now) == Added)
				lastAdded[i] = now
			}
			if r.IntN(200) == 0 {
				require.InDelta(t, shareFound(w, items, now)*float64(len(items)), w.Len(now), 1e-6)
			}
		}
	}
}

func TestTheEdgesOfAWindowAreExact(t *testing.T) {
	w, first, last := windowed(t, 10, 1e-9, 4*second), []byte("first"), []byte("last")
	assert.Equal(t, Added, w.Add(first, midnight))
	assert.Equal(t, Added, w.Add(last, midnight+second-1))
	assert.Equal(t, Unchanged, w.Add(first, midnight+second-1))
	end := midnight + 5*second
	assert.Equal(t, []bool{true, true}, w.ContainsEach(nil, [][]byte{first, last}, end-1))
	assert.Equal(t, Renewed, w.Add(last, end-1))
	assert.Equal(t, []bool{false, true}, w.ContainsEach(nil, [][]byte{first, last}, end))
}

func TestAClockThatGoesBackLosesNothing(t *testing.T) {
	w, items := windowed(t, 10, 1e-9, minute), serials(0, 2)
	w.Add(items[0], midnight)
	w.Add(items[1], midnight-hour)
	for _, now := range []int64{0, midnight - hour, midnight + minute} {
		assert.Equal(t, []bool{true, true}, w.ContainsEach(nil, items, now))
	}
}

func TestAnOverfullWindowedFilterStillFindsEverythingAndThenRecovers(t *testing.T) {
	w, items := windowed(t, 100, 0.01, minute), serials(0, 10_000)
	w.AddEach(nil, items, midnight)
	assert.InDelta(t, 1, shareFound(w, items, midnight+minute), 0)
	assert.Zero(t, shareFound(w, items, midnight+75*second))
	assert.Zero(t, w.FalsePositiveRate(midnight+75*second))
}

func TestTheErrorRateHoldsOverManyWindowsHoweverItemsArrive(t *testing.T) {
	const capacity, windows, strangers = 4000, 25, 2000
	// Each returns the first item of a quarter and their number. No window has over the capacity.
	patterns := map[string]func(quarter int) (first, count int){
		"steadily":       func(q int) (int, int) { return q * capacity / quarters, capacity / quarters },
		"the same again": func(int) (int, int) { return 0, capacity },
		// The worst: two whole capacities are held at once.
		"in bursts": func(q int) (int, int) { return q * capacity, capacity * max(0, 1-q%quarters) },
	}
	salt := seeded.Rand(t).Uint64()
	rates := []float64{0.01, 0.25, 0.001}
	if testing.Short() {
		rates = rates[:1]
	}
	for name, arrivals := range patterns {
		for _, rate := range rates {
			w := windowed(t, capacity, rate, quarters*second)
			var measured, estimated [quarters]float64 // by the place of the quarter in its window
			for q := range quarters * (windows + 1) {
				now := midnight + int64(q)*second
				first, count := arrivals(q)
				w.AddEach(nil, serials(salt+uint64(first), count), now)
				if q >= quarters {
					measured[q%quarters] += shareFound(w, serials(salt-uint64(q*strangers), strangers), now) / windows
				}
				if q/quarters%5 == 1 { // estimating is slow
					estimated[q%quarters] += w.FalsePositiveRate(now) / (windows / 5)
				}
			}
			worst, margin := slices.Max(measured[:]), 6*math.Sqrt(rate/(windows*strangers))
			t.Logf("%s, asked for %v: measured %.5f and estimated %.5f at worst", name, rate, worst, slices.Max(estimated[:]))
			assert.LessOrEqual(t, worst, rate+margin, name)
			assert.InDelta(t, worst, slices.Max(estimated[:]), margin+0.15*rate, name)
			if name == "in bursts" {
				assert.Greater(t, worst, 0.7*rate-margin, "memory is wasted")
			}
		}
	}
}

func TestTinyErrorRatesHoldInTheWorstPattern(t *testing.T) {
	const capacity = 20_000
	salt := seeded.Rand(t).Uint64()
	for _, rate := range []float64{1e-4, 1e-6} {
		w, end := windowed(t, capacity, rate, minute), midnight+minute
		w.AddEach(nil, serials(salt, capacity), midnight)
		w.AddEach(nil, serials(salt+capacity, capacity), end)
		assert.InEpsilon(t, rate, w.FalsePositiveRate(end), 0.75)
	}
}

func TestEveryRateGivesAFilterOfAboutSixPlainOnes(t *testing.T) {
	for rate := 0.9; rate > 1e-300; rate *= 0.7 {
		lines, _ := linesFor(1_000_000, min(rate, MaxErrorRate))
		plainBytes := 1_000_000 * -math.Log(min(rate, MaxErrorRate)/2) / ln2Squared / 8
		require.InDelta(t, 6, float64(lines*LineLen)/plainBytes, 0.6, rate)
	}
	w := windowed(t, 1, math.SmallestNonzeroFloat64, second)
	assert.Equal(t, []Outcome{Added, Unchanged}, w.AddEach(nil, [][]byte{{1}, {1}}, midnight))
}

func TestBatchesAndAReplayWithoutTimesReachTheSameState(t *testing.T) {
	r, now := seeded.Rand(t), midnight
	single := windowed(t, 50_000, 0.01, minute)
	batched, replayed := single.Clone(), single.Clone()
	require.True(t, single.array.OutgrowsCache())
	for range 40 {
		now += r.Int64N(20 * second)
		items := slices.Concat(serials(r.Uint64N(5000), r.IntN(700)), serials(r.Uint64N(5000), 1+r.IntN(700)))
		replayed.Advance(now)
		want := []Outcome{}
		for _, item := range items {
			want = append(want, single.Add(item, now))
			if want[len(want)-1] != Unchanged {
				replayed.Add(item, 0)
			}
		}
		require.Equal(t, want, batched.AddEach(nil, items, now))
	}
	want, err := single.MarshalBinary()
	require.NoError(t, err)
	for _, w := range []*Windowed{batched, replayed} {
		got, err := w.MarshalBinary()
		require.NoError(t, err)
		assert.True(t, slices.Equal(want, got))
	}
}

func TestACloneOfAWindowedFilterKeepsItsTime(t *testing.T) {
	w, items := windowed(t, 1000, 1e-9, minute), serials(0, 2000)
	w.AddEach(nil, items[:1000], midnight)
	clone := w.Clone()
	w.AddEach(nil, items[1000:], midnight+hour)
	assert.Equal(t, []float64{1, 0, 0}, []float64{
		shareFound(clone, items[:1000], midnight), shareFound(clone, items[1000:], midnight), shareFound(w, items[:1000], midnight),
	})
	clone.Release()
	assert.PanicsWithValue(t, ErrUnusable, func() { clone.Add(nil, midnight) })
}

func TestAWindowedFilterAsksForAllItsMemoryFirst(t *testing.T) {
	refusal, asked := errors.New("no"), 0
	_, err := NewWindowed(100_000, 0.01, 60, func(bytes int) error { asked = bytes; return refusal })
	require.ErrorIs(t, err, refusal)
	items := serials(0, 1000)
	held := heaptest.HeldBy(func() any {
		w := windowed(t, 100_000, 0.01, hour)
		for _, item := range items {
			w.Add(item, midnight)
		}
		assert.Equal(t, asked, w.Size())
		return w
	})
	assert.InEpsilon(t, asked, held, 0.05)
}

func TestAWindowedFilterRefusesBadParameters(t *testing.T) {
	for _, c := range []struct {
		capacity int
		rate     float64
		window   int
	}{{0, 0.1, 60}, {math.MaxInt, 0.1, 60}, {1, 1, 60}, {1, math.NaN(), 60}, {1, 0.1, 0}, {1, 0.1, MaxWindow + 1}} {
		_, err := NewWindowed(c.capacity, c.rate, c.window)
		require.ErrorIs(t, err, ErrParameter, "%+v", c)
	}
	_, err := NewWindowed(maxCapacity, 1e-300, 60)
	require.ErrorIs(t, err, ErrTooLarge)
}

func windowedSample(tb testing.TB) *Windowed {
	tb.Helper()
	w := windowed(tb, 10, 0.01, minute)
	for n := range 8 {
		w.Add(fmt.Append(nil, n), midnight+int64(n)*10*second)
	}
	return w
}

func TestTheStoredFormOfAWindowedFilterKeepsOpening(t *testing.T) {
	const golden = "424c0e626c6f6f6d2e57696e646f776564013c000000000000000a000000000000007b14ae47e17a843f0200000000000000020000000000000084cb" +
		"250700000000020000000000000001000000000000000200000000000000010000000000000002000000000000000000000000800000800080000204" +
		"0400008200000000004000020000021000000120000000200000440000010402000840000000040002000000800084cb2507001000000008100000c8" +
		"200090000000900000a0400088000808000000000000000000024200002010000600a020000200001008000084000280000184cb2507605f5801"
	w := codectest.CheckGolden(t, windowedSample(t), golden, ErrBinary)
	assert.Equal(t, []bool{false, true, true}, w.ContainsEach(nil, [][]byte{{'1'}, {'2'}, {'7'}}, midnight+80*second))
}

func FuzzUnmarshalWindowed(f *testing.F) {
	codectest.Fuzz(f, func(w *Windowed) {
		w.AddEach(nil, serials(0, 3), midnight)
		w.Len(midnight)
		w.FalsePositiveRate(midnight)
	}, windowedSample(f))
}
