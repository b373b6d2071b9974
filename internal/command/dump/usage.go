package dump

import (
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

// usage returns IDLETIME or FREQ in the layout of keyspace/usage.go, or zero if the
// eviction policy has no use for what was given.
func (o options) usage(c *command.Call) uint32 {
	const clockFlag, countBits = 1 << 23, 8
	switch _, order, _ := strings.Cut(c.Settings().MaxMemoryPolicy, "-"); {
	case order == "lfu" && o.frequency != unset:
		return uint32(c.Tx.Now()/60_000<<countBits|o.frequency) % clockFlag
	case order == "lru" && o.idleSeconds != unset:
		return clockFlag | uint32(c.Tx.Now()/1000-min(o.idleSeconds, clockFlag/2))%clockFlag
	}
	return 0
}
