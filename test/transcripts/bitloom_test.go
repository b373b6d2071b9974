package transcripts

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestRepliesAreThoseOfRedis(t *testing.T) { replay(t, "redis", harness.Bitloom) }

func TestRepliesAreThoseOfRedisBloom(t *testing.T) { replay(t, "redisbloom", harness.Bitloom) }

func TestRepliesDifferWhereTheyAreMeantTo(t *testing.T) { replay(t, "bitloom", harness.Bitloom) }
