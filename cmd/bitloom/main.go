// Bitloom is a Redis-compatible in-memory server for counting people.
//
// Usage:
//
//	bitloom [redis.conf] [--name value…] [-]
//	bitloom subcommand [options]
package main

import (
	"fmt"
	"os"

	"github.com/bitloom/bitloom/internal/server/process"
)

func main() {
	if err := process.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "bitloom:", err)
		if e, ok := err.(interface{ ExitStatus() int }); ok {
			os.Exit(e.ExitStatus())
		}
		os.Exit(1)
	}
}
