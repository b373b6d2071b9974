// Package diagnostics implements SLOWLOG, LATENCY and MONITOR.
package diagnostics

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
)

// redact returns args with every password hidden.
func redact(c *command.Command, args [][]byte) [][]byte {
	safe := len(args)
	if c.SecretFrom != nil {
		safe = c.SecretFrom(args)
	}
	if safe >= len(args) {
		return args
	}
	return slices.Concat(args[:safe], slices.Repeat([][]byte{[]byte("(redacted)")}, len(args)-safe))
}
