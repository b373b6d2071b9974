//go:build redisbloom

package tools

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestVerifyComparesFiltersAndSketchesWithRedisBloom(t *testing.T) {
	t.Parallel()
	couple{deskOf(t, harness.RedisBloom(t)), newDesk(t)}.findsOnlyWhatIsPlanted(modulePlants)
}
