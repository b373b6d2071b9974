package command

import "github.com/bitloom/bitloom/internal/base/feature"

// A Replication says what a replica must support to be sent a write. One that lacks only
// feature.Extensions is sent what Restate relays. If one lacks anything else, the write is refused.
type Replication struct {
	Needs feature.Set
	// NeedsIn, if set, adds what depends on the arguments.
	NeedsIn func(args [][]byte) feature.Set
	// Ambiguous, if set, reports whether servers may differ on the result, as over the order of ties.
	// Such a call needs feature.Extensions, unless a Redis primary has sent it.
	Ambiguous func(args [][]byte) bool
	// Restate runs after the handler, and relays its effect without feature.Extensions.
	Restate func(*Call) error
	// Rewritten means that the handler always journals another command, so a replica need not know this one.
	Rewritten bool
	// Random means that the result depends on random numbers, which a Redis primary does not send.
	Random bool
}

// The writes that every replica can be sent.
var (
	// Redis70 is for a command that Redis 7.0 has, and whose newer options never reach the journal.
	Redis70 = &Replication{}
	// Rewritten is for a newer command whose handler always journals one that Redis 7.0 has.
	Rewritten = &Replication{Rewritten: true}
)
