// Package diagnostics implements SLOWLOG, LATENCY and MONITOR.
package diagnostics

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
)

// redact returns args with every password hidden, however malformed the command was.
func redact(c *command.Command, args [][]byte) [][]byte {
	var secret func(i int) bool
	switch c.FullName() {
	case "auth":
		secret = func(int) bool { return true }
	case "hello":
		secret = func(i int) bool {
			return command.IsWord(args[i-1], "AUTH") || i > 2 && command.IsWord(args[i-2], "AUTH")
		}
	case "config|set":
		secret = func(i int) bool { return config.IsSecret(string(args[i-1])) }
	default:
		return args
	}
	shown := slices.Clone(args)
	for i := 1; i < len(args); i++ {
		if secret(i) {
			shown[i] = []byte("(redacted)")
		}
	}
	return shown
}
