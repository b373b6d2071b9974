//go:build redisbloom

package differential

import (
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestDumpsOfFiltersMoveBothWays(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 400, dumping(func(d *duel) {
		if key := d.key(); fewTables.MatchString(d.ask("CF.DEBUG", key).Text) {
			d.send(pick(d, cuckooAdd, cuckooAdd, cuckooLookupOrDelete)(d, key)...)
		} else {
			d.send(pick(d, bloomCommand(d), bloomCommand(d), cuckooCreate(d, key))...)
		}
		if d.oneIn(10) {
			d.send("DEL", d.key())
		}
	}))
}
