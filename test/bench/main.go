// Bench gives Bitloom and its peers the same work on the same cores, checks
// that their answers agree, and prints Markdown tables of ratios. It exits
// non-zero on a disagreement or an error reply, but not on a missed goal.
// It needs Linux, two cores, taskset, and redis-benchmark beside redis-server.
// The import rows also need redis-cli there, and duckdb.
// How long each row took goes to standard error.
//
//	go run ./test/bench -valkey valkey-server -redisbloom /path/to/redisbloom.so
//	go run ./test/bench -run 'BITOP|BITCOUNT' -rounds 7
//	go run ./test/bench -draw 10 -redisbloom /path/to/redisbloom.so
//	go run ./test/bench -run '^Mixed' -baseline /path/to/older/bitloom
//	go run ./test/bench -scale 0.01
//	go run ./test/bench -out tables.md -chart ratios.svg
//	go run ./test/bench -valkey valkey-server -redisbloom /path/to/redisbloom.so -publish
//
// The rows_*.go files declare what is measured.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/test/harness"
)

var (
	bitloomPath  = flag.String("bitloom", "", "Bitloom's `executable` (default: a fresh build)")
	bitloomArgs  = flag.String("bitloom-args", "", "more `arguments` for Bitloom, separated by spaces")
	redisPath    = flag.String("redis", "redis-server", "Redis's `executable`")
	valkeyPath   = flag.String("valkey", "", "Valkey's `executable`, to add it as a peer")
	modulePath   = flag.String("redisbloom", "", "the absolute `path` of RedisBloom's module, which the filter rows need")
	baselinePath = flag.String("baseline", "", "another Bitloom's `executable`, to compare with instead of Redis and Valkey")
	draws        = flag.Int("draw", 0, "instead of the usual rows, draw `n` mixes of counting commands, key counts and depths")
	firstSeed    = flag.Uint64("seed", 0, "the `seed` of the first mix that -draw draws (default: a fresh one)")
	pattern      = flag.String("run", "", "run only the rows whose name matches this `regexp`")
	shrink       = flag.Float64("scale", 1, "multiply sizes and counts by this `factor`")
	rounds       = flag.Int("rounds", 3, "how many times each server takes its turn at a timed row")
	outPath      = flag.String("out", "", "also write the Markdown to this `file`")
	chartPath    = flag.String("chart", "", "write an SVG chart of the headline rows' ratios to this `file`")
	publishing   = flag.Bool("publish", false, "put the rows that are run into "+resultsFile+", "+pageFile+" and its chart, if none fails")
	list         = flag.Bool("list", false, "print the names of the rows and exit")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	if !(*shrink > 0 && *shrink <= 10) || *rounds < 1 || *draws < 0 || flag.NArg() > 0 {
		return errors.New("want only flags, with 0 < -scale ≤ 10, -rounds ≥ 1 and -draw ≥ 0")
	}
	rows := allRows(scale(*shrink))
	if *draws > 0 {
		rows = drawnRows(scale(*shrink), cmp.Or(*firstSeed, 1+rand.Uint64N(million)), *draws)
	}
	rows, err := selectRows(rows, *pattern)
	if err != nil {
		return err
	}
	if *list {
		for _, r := range rows {
			fmt.Println(r.name)
		}
		return nil
	}
	if *publishing {
		if err := checkPublishing(); err != nil {
			return err
		}
	}
	host, err := inspectHost()
	if err != nil {
		return err
	}
	commit := unknownCommit
	if *bitloomPath == "" {
		commit = checkout()
		dir, err := os.MkdirTemp("", "bitloom-bench-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if *bitloomPath, err = harness.Build(dir); err != nil {
			return err
		}
	}
	return runAndWrite(bench{host: host, contenders: contenders(), rounds: *rounds, commit: commit}, rows)
}

// runAndWrite writes the files of -out and -chart even if some rows fail.
func runAndWrite(b bench, rows []row) error {
	var markdown bytes.Buffer
	p := report{bench: b, w: io.MultiWriter(os.Stdout, &markdown)}
	err := p.print(rows)
	measured := parseSheet(markdown.String())
	if *publishing && err == nil {
		err = publish(measured, b.commit, b.caption())
	}
	if *outPath != "" {
		err = errors.Join(err, os.WriteFile(*outPath, markdown.Bytes(), 0o644))
	}
	if *chartPath != "" {
		err = errors.Join(err, writeChart(*chartPath, b.caption(), measured.bars(rows)))
	}
	return err
}

func selectRows(rows []row, pattern string) ([]row, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return !wanted.MatchString(r.name) })
	if len(rows) == 0 {
		return nil, fmt.Errorf("no row matches %q; -list prints their names", pattern)
	}
	return rows, nil
}

func contenders() []contender {
	ours := contender{"Bitloom", true, harness.Options{Path: *bitloomPath, Args: strings.Fields(*bitloomArgs)}}
	if *baselinePath != "" {
		return []contender{ours, {"Baseline", true, harness.Options{Path: *baselinePath, Args: ours.options.Args}}}
	}
	all := []contender{ours, {"Redis", *modulePath != "", harness.Options{Path: *redisPath, Module: *modulePath}}}
	if *valkeyPath != "" {
		all = append(all, contender{"Valkey", false, harness.Options{Path: *valkeyPath}})
	}
	return all
}
