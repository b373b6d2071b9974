// Package tools lists the subcommands. Each is a client of a running server.
package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/archive"
	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/demo"
	"github.com/bitloom/bitloom/internal/tools/report"
	"github.com/bitloom/bitloom/internal/tools/verify"
)

var all = []cli.Tool{archive.Archive, archive.Restore, report.Tool, demo.Tool, verify.Tool}

// Find returns the subcommand with a name.
func Find(name string) (cli.Tool, bool) {
	at := slices.IndexFunc(all, func(tool cli.Tool) bool { return tool.Name == name })
	if at < 0 {
		return cli.Tool{}, false
	}
	return all[at], true
}

// Summaries describes each subcommand in a line.
func Summaries() string {
	var lines strings.Builder
	for _, tool := range all {
		fmt.Fprintf(&lines, "  %-8s %s\n", tool.Name, tool.Summary)
	}
	return lines.String()
}
