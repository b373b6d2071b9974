package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// The files that -publish rewrites, from the root of the repository.
const (
	resultsFile = "test/bench/results.md"
	pageFile    = "docs/performance.md"
	chartFile   = "docs/ratios.svg"
)

const resultsPreface = `# Benchmark results

Every row, as the benchmark wrote it, with the commit at which it was last measured. [Performance](../../docs/performance.md)
says how to repeat it, and what limits the rows that are **short** of their goals.

`

// pageRows are the rows that the page shows: those of the chart, and others that show
// where Bitloom is slower or larger.
var pageRows = []string{
	"Mixed: a login of six commands, 1 M users, depth 48",
	"Mixed: a login of six commands, 1 M users, depth 48, everysec",
	"Mixed: a calendar, BITFIELD GET and BITCOUNT over 1 M keys, depth 48",
	"Mixed: MULTI, SETBIT, PFADD, EXEC, depth 48",
	"Mixed: MULTI, SETBIT, PFADD, EXEC, depth 48, everysec",
	"Mixed: SETBIT over 64 keys, depth 48",
	"Mixed: PFADD over 20,000 keys, depth 48",
	"Mixed: SETBIT, PFADD, GETBIT and INCR, depth 8",
	"SETBIT over 100 M bits, depth 64",
	"BF.ADD, 10 M items, depth 64",
	"SETBIT over 100 M bits, no pipelining, 32 conn.",
	"BITCOUNT of 100 M bits after a write",
	"BITOP OR then BITCOUNT, 30 dense days, all cores",
	"BITOP OR then BITCOUNT, 30 days at 0.01 %, all cores",
	"Ten-day retention triangle: BM.RETENTION against BITOP and BITCOUNT, all cores",
	"BITOP OR then BITCOUNT, 30 warm days at 5 %, all cores",
	"Rolling 30-day actives, 365 days at 25 %, all cores",
	"Import of 4 M events with UUIDs, against DuckDB and `redis-cli --pipe`",
	"PFCOUNT of 30 dense keys",
	"GET of 64 KiB over 2,000 keys, depth 4",
	"ZADD and ZPOPMIN of 200-byte jobs, 200,000 waiting, depth 64",
	"Memory per sign-in key, 10 M keys",
	"Memory of 20 bitmaps of 2,000 ids over 2³² bits",
	"Loading 10 M sign-in keys and 30 dense bitmaps",
	"Worst latency during BGSAVE of 10 M sign-in keys and 30 dense bitmaps",
	"Full copy of 10 M sign-in keys",
}

// checkPublishing finds out before a long run whether its rows can stand among the published ones.
func checkPublishing() error {
	if *valkeyPath == "" || *modulePath == "" {
		return errors.New("-publish needs every peer: give -valkey and -redisbloom")
	}
	if *shrink != 1 || *bitloomPath != "" || *baselinePath != "" || *draws > 0 {
		return errors.New("-publish measures this checkout on the usual rows: give none of -scale, -bitloom, -baseline and -draw")
	}
	if _, err := os.Stat(pageFile); err != nil {
		return fmt.Errorf("-publish runs from the root of the repository: %w", err)
	}
	return nil
}

// publish puts a run's rows among the published ones, and writes the page's figures and the chart from them all.
func publish(run sheet, commit, caption string) error {
	oldResults, err1 := os.ReadFile(resultsFile)
	oldPage, err2 := os.ReadFile(pageFile)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	rows := allRows(1)
	results := parseSheet(string(oldResults)).update(run, commit, rows)
	page, err := replaceSection(string(oldPage), "method", results.header())
	if err != nil {
		return err
	}
	if page, err = replaceSection(page, "rows", results.table(pageRows)); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(resultsFile, []byte(resultsPreface+results.header()+results.tables(rows)), 0o644),
		os.WriteFile(pageFile, []byte(page), 0o644),
		writeChart(chartFile, caption, results.bars(rows)),
	)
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
