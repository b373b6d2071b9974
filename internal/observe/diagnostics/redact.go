// Package diagnostics implements SLOWLOG, LATENCY and MONITOR.
package diagnostics

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
)

// redact returns args with every password hidden. In a malformed command any word
// could be one, or part of one, so all are hidden from the first that might be.
func redact(c *command.Command, args [][]byte) [][]byte {
	safe := len(args)
	switch c.FullName() {
	case "auth":
		safe = 1
	case "acl|setuser", "acl|getuser", "acl|deluser":
		safe = 2
	case "acl|dryrun":
		safe = 4
	case "hello":
		safe = safeInHello(args)
	case "migrate":
		isAuth := func(arg []byte) bool { return command.IsWord(arg, "AUTH") || command.IsWord(arg, "AUTH2") }
		if at := slices.IndexFunc(args, isAuth); at >= 0 {
			safe = at + 1
		}
	case "config|set":
		if at := slices.IndexFunc(args, func(arg []byte) bool { return config.IsSecret(string(arg)) }); at >= 0 {
			safe = at + 1
		}
	}
	if safe >= len(args) {
		return args
	}
	return slices.Concat(args[:safe], slices.Repeat([][]byte{[]byte("(redacted)")}, len(args)-safe))
}

// safeInHello counts the leading words that fit HELLO [2|3] [SETNAME name] [AUTH].
func safeInHello(args [][]byte) int {
	at := 1
	is := func(word string) bool { return at < len(args) && command.IsWord(args[at], word) }
	if is("2") || is("3") {
		at++
	}
	if is("SETNAME") {
		at += 2
	}
	if is("AUTH") {
		at++
	}
	return at
}
