package hll

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Below some 100,000 items many registers are still zero, and the estimator does
// better than its nominal error: about 1/√(2·Registers), or 0.55 %.
func TestTheStandardErrorIsNearNominalFromTenToTenMillionItems(t *testing.T) {
	for _, c := range []struct {
		items, trials int
		want          float64
	}{
		{10, 20_000, 0.0055},
		{100, 4000, 0.0060},
		{1000, 1000, 0.0055},
		{10_000, 400, 0.0062},
		{100_000, 400, 0.0075},
		{1_000_000, 300, StandardError},
		{10_000_000, 60, StandardError},
	} {
		if testing.Short() && c.items*c.trials > 5_000_000 {
			continue
		}
		var sum, squares float64
		for seed := range c.trials {
			e := float64(count(t, filled(seed, c.items)))/float64(c.items) - 1
			sum, squares = sum+e, squares+e*e
		}
		trials := float64(c.trials)
		bias, rms := sum/trials, math.Sqrt(squares/trials)
		t.Logf("%8d items, %5d trials: error %.3f %%, bias %+.3f %%", c.items, c.trials, 100*rms, 100*bias)
		// A measured error is itself uncertain by 1/√(2·trials): allow three times that.
		assert.InEpsilon(t, c.want, rms, max(0.15, 3/math.Sqrt(2*trials)), "%d items", c.items)
		rounding := 0.5 / float64(c.items)
		assert.InDelta(t, 0, bias, rounding+3*rms/math.Sqrt(trials), "%d items", c.items)
	}
}

// forged returns a dense sketch whose registers repeat ranks.
func forged(ranks ...uint8) *Sketch {
	u := Union{dense: true}
	for i := range u.registers {
		u.registers[i] = ranks[i%len(ranks)]
	}
	s := New()
	s.Merge(&u)
	return s
}

// The counts are those of Redis 8.8.
func TestHugeEstimatesAreExactToTheLastDigit(t *testing.T) {
	assert.Equal(t, int64(6653256548922161152), count(t, forged(49)))
	assert.Equal(t, int64(6189278822139345920), count(t, forged(51, 48)))
	assert.Equal(t, int64(1622752476003034368), count(t, forged(51, 51, 51, 45)))
	assert.Equal(t, int64(93312972969248224), count(t, forged(50, 41, 47, 44, 43)))
	assert.Equal(t, int64(25155), count(t, forged(0, 51, 30)))
}

func TestAnEstimateThatOverflowsIsAnErrorAndIsNotCached(t *testing.T) {
	for _, s := range []*Sketch{forged(50), forged(maxRank)} {
		_, err := s.Count()
		require.ErrorIs(t, err, ErrCorrupt)
		_, err = unionOf(s).Count()
		require.ErrorIs(t, err, ErrCorrupt)
		_, ok := s.Cached()
		assert.False(t, ok)
	}
}

func TestOnlyAChangeDropsTheCachedEstimate(t *testing.T) {
	for _, n := range []int{1, 5000} {
		s := decimals(0, n)
		want := count(t, s)
		require.False(t, s.Add([]byte("0")))
		got, ok := s.Cached()
		assert.True(t, ok)
		assert.Equal(t, want, got)

		require.True(t, s.Add([]byte("new")))
		got, ok = s.Cached()
		assert.False(t, ok)
		assert.Equal(t, want, got)
	}
}
