package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// The files that -publish rewrites, from the root of the repository.
const (
	resultsFile = "test/bench/results.md"
	pageFile    = "docs/performance.md"
	chartFile   = "docs/ratios.svg"
)

const resultsPreface = `# Benchmark results

Every row of one run, as the benchmark wrote it. [Performance](../../docs/performance.md) says how to repeat it, and what
limits the rows that are **short** of their goals.

`

// pageRows are the rows that the page shows: those of the chart, and others that show
// where Bitloom is slower or larger.
var pageRows = []string{
	"SETBIT over 100 M bits, depth 64",
	"SETBIT over 100 M bits, depth 64, everysec",
	"SETBIT over 2 M sign-in keys, depth 64",
	"PFADD, depth 64",
	"BF.ADD, 10 M items, depth 64",
	"CF.ADD, 3 M items in room for 10 M, depth 64",
	"SETBIT over 100 M bits, no pipelining, 32 conn.",
	"BITCOUNT of 100 M bits after a write",
	"BITOP OR then BITCOUNT, 30 dense days, all cores",
	"BITOP OR then BITCOUNT, 30 days at 0.01 %, all cores",
	"Ten-day retention triangle: BM.RETENTION against BITOP and BITCOUNT, all cores",
	"PFCOUNT of 30 dense keys",
	"GET of 16 B over 500,000 keys, depth 64",
	"GET of 64 KiB over 2,000 keys, depth 4",
	"ZADD and ZPOPMIN of 200-byte jobs, 200,000 waiting, depth 64",
	"EVALSHA of a rate limiter, depth 64",
	"Memory per sign-in key, 10 M keys",
	"Memory of 20 bitmaps of 2,000 ids over 2³² bits",
	"Loading 10 M sign-in keys and 30 dense bitmaps",
	"Worst latency during BGSAVE of 10 M sign-in keys and 30 dense bitmaps",
	"Full copy of 10 M sign-in keys",
}

// checkPublishing finds out before a long run whether it can replace the published one.
func checkPublishing() error {
	if *pattern != "" || *shrink != 1 || *valkeyPath == "" || *modulePath == "" {
		return errors.New("-publish needs a whole run: give -valkey and -redisbloom, and neither -run nor -scale")
	}
	if _, err := os.Stat(pageFile); err != nil {
		return fmt.Errorf("-publish runs from the root of the repository: %w", err)
	}
	return nil
}

// publishTables writes all of a run's Markdown beside the benchmark, and its main rows into the page.
func publishTables(markdown string) error {
	if err := os.WriteFile(resultsFile, []byte(resultsPreface+markdown), 0o644); err != nil {
		return err
	}
	old, err := os.ReadFile(pageFile)
	if err != nil {
		return err
	}
	page, err := updatePage(string(old), markdown)
	if err != nil {
		return err
	}
	return os.WriteFile(pageFile, []byte(page), 0o644)
}

func updatePage(page, markdown string) (string, error) {
	header, tables, _ := strings.Cut(markdown, "\n### ")
	lines := strings.SplitAfter(tables, "\n")
	var table strings.Builder
	for _, name := range slices.Concat([]string{"Work", "---"}, pageRows) {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "| "+name+" |") })
		if at < 0 {
			return "", fmt.Errorf("the run has no row %q for %s", name, pageFile)
		}
		table.WriteString(lines[at])
	}
	page, err := replaceSection(page, "method", header)
	if err != nil {
		return "", err
	}
	return replaceSection(page, "rows", table.String())
}

// replaceSection replaces what lies between the comments that mark a section.
func replaceSection(page, name, text string) (string, error) {
	begin, end := "<!-- The benchmark writes the "+name+". -->\n\n", "\n<!-- End of the "+name+". -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("%s lacks the comments around its %s", pageFile, name)
	}
	return before + begin + text + end + after, nil
}
