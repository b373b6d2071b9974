package persistence

import (
	"math"

	"github.com/bitloom/bitloom/internal/zset"
)

// hashOfZset ignores the sign of a zero, which only a large set keeps.
func hashOfZset(s *zset.Set) (sum uint64) {
	for e := range s.All {
		if e.Score == 0 {
			e.Score = 0
		}
		sum += hashOf(e.Member, int64(math.Float64bits(e.Score)))
	}
	return sum
}
