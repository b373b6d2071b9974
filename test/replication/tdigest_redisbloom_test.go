//go:build redisbloom

package replication

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisBloomMergesATDigestWhenItsBitloomPrimaryDoes(t *testing.T) {
	primary, replica := bitloom(t, "--replicas-have-redisbloom", "yes"), serverOf(t, harness.RedisBloom(t))
	measure := measuring(t)
	primary.must("TDIGEST.CREATE k COMPRESSION 30")
	measure(primary)
	replica.follow(primary.Addr)
	measure(primary, primary)
	replica.equals(primary)
}

func TestVerifyAcceptsATDigestThatRedisBloomsQueriesHaveRegrouped(t *testing.T) {
	primary, replica := serverOf(t, harness.RedisBloom(t, "--repl-diskless-sync-delay", "0")), bitloom(t)
	replica.follow(primary.Addr)
	primary.must("TDIGEST.CREATE k COMPRESSION 30")
	measuring(t)(primary, primary)
	replica.catchUp(primary)
	assert.NotEqual(t, primary.must("TDIGEST.TRIMMED_MEAN k 0.2 0.6"), replica.must("TDIGEST.TRIMMED_MEAN k 0.2 0.6"))
	report, err := exec.Command(harness.BitloomOptions(t).Path, "verify", "--url", "redis://"+primary.Addr, "--against", "redis://"+replica.Addr).Output()
	assert.NoError(t, err, string(report))
}
