package callstats

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABucketEndsWithinAQuarterAboveItsDurations(t *testing.T) {
	for took := time.Duration(0); took < 5*time.Minute; took += 1 + took/37 {
		var c Counter
		for range 3 {
			record(&c, took)
		}
		s := c.Stats()
		require.Equal(t, Stats{Calls: 3, Time: 3 * took, Buckets: []Bucket{{s.Percentile(50), 3}}}, s)
		require.Greater(t, s.Buckets[0].Under, took)
		require.LessOrEqual(t, s.Buckets[0].Under, took+took/4+1)
	}
}

func TestPercentilesFollowTheCalls(t *testing.T) {
	var c Counter
	assert.Zero(t, c.Stats().Percentile(50))
	for took, calls := range map[time.Duration]int{1000: 90, 1 << 20: 9, math.MaxInt64: 1} {
		for range calls {
			record(&c, took)
		}
	}
	s := c.Stats()
	assert.EqualValues(t, 100, s.Calls)
	assert.EqualValues(t, 1024, s.Percentile(90))
	assert.EqualValues(t, 1<<20+1<<18, s.Percentile(90.1))
	assert.EqualValues(t, 1<<20+1<<18, s.Percentile(99))
	assert.Greater(t, s.Percentile(99.9), 5*time.Minute)
}

func record(c *Counter, took time.Duration) {
	r := NewRecorder()
	r.Record(c, took)
	r.Flush()
}
