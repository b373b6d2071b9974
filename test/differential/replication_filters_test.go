//go:build redisbloom

package differential

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestReplicasEndWithEqualFilters(t *testing.T) {
	playWithReplicas(t, harness.RedisBloom, func(d *duel) {
		step := pick(d, bloomStep, cuckooStep, countMinStep)
		for range 15 {
			step(d)
		}
	}, func(d *duel) command {
		return pick(d, command{"BF.ADD", d.key(), d.member(100)}, command{"BF.MERGE", d.key(), d.key()},
			command{"PEXPIRE", d.key(), itoa(d.between(1, fleeting))})
	})
}
