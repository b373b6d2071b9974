//go:build redisbloom

package transcripts

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRecordingsHoldAgainstRedisBloom(t *testing.T) { replay(t, "redisbloom", harness.RedisBloom) }
