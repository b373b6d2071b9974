// Package tools lists the subcommands. Each is a client of a running server.
package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/bitloom/bitloom/internal/tools/archive"
	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dashboard"
	"github.com/bitloom/bitloom/internal/tools/demo"
	"github.com/bitloom/bitloom/internal/tools/export"
	"github.com/bitloom/bitloom/internal/tools/importer"
	"github.com/bitloom/bitloom/internal/tools/report"
	"github.com/bitloom/bitloom/internal/tools/takeover"
	"github.com/bitloom/bitloom/internal/tools/verify"
)

var all = []cli.Tool{importer.Tool, export.Tool, archive.Archive, archive.Restore, report.Tool, dashboard.Tool, demo.Tool, verify.Tool, takeover.Tool}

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

// Unknown explains a word that is no subcommand, and suggests the one that was probably meant.
func Unknown(word string) error {
	names := []string{"help", "version"}
	for _, tool := range all {
		names = append(names, tool.Name)
	}
	distance := func(name string) int { return levenshtein.ComputeDistance(strings.ToLower(word), name) }
	closest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	advice := "see bitloom help"
	if distance(closest) <= 2 {
		advice = "did you mean bitloom " + closest + "?"
	}
	return fmt.Errorf("%q is neither a subcommand nor a configuration file; %s", word, advice)
}
