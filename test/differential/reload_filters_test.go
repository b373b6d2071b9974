//go:build redisbloom

package differential

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestFilesOfFiltersMoveBothWays(t *testing.T) {
	playWithFiles(t, harness.RedisBloom, func(d *duel) {
		step := pick(d, bloomStep, cuckooStep)
		for range 15 {
			step(d)
		}
	})
}
