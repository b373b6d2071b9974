package main

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// redisBenchmarkRows put __rand_int__ in keys and items only: it has leading
// zeros, which no server takes in an offset.
func redisBenchmarkRows(s scale) []row {
	keys := s.of(500_000)
	padded := func(n int) string { return fmt.Sprintf("user:%012d", n) }
	sampled := func(command ...any) []load {
		return []load{each(10_000, func(p *pen) { p.send(append(command, padded(p.IntN(keys)))...) })}
	}
	filled := []load{each(keys, func(p *pen) { p.send("SET", padded(p.index), p.noise(16, halfSet)) })}

	var rows []row
	for _, j := range []job{
		{speedup: 2, row: row{name: "SETBIT user:__rand_int__ 7 1", check: sampled("GET")}},
		{speedup: 2, row: row{name: "PFADD page:0 user:__rand_int__", setup: []load{densePages(1)}, check: []load{once("PFCOUNT", page(0))}}},
		{speedup: 3, row: row{
			name: "BF.ADD bloom user:__rand_int__", setup: fullBloom(s.of(10*million), 0.01), check: sampled("BF.EXISTS", "bloom"), filters: true,
		}},
		{speedup: 1, row: row{name: "SET user:__rand_int__ 0123456789abcdef", check: sampled("GET")}},
		{speedup: 1, row: row{name: "GET user:__rand_int__", setup: filled, check: sampled("GET")}},
	} {
		at := func(depth, batches int, g goal) row {
			r := j.row
			r.name = fmt.Sprintf("`%s`, 500,000 ids, depth %d", j.name, depth)
			r.measure, r.goal = redisBenchmark(j.name, keys, depth, depth*max(s.of(batches), 200)), g
			return r
		}
		rows = append(rows, sharing(at(64, 5000, atLeast(j.speedup)), at(1, 20_000, atLeast(1)))...)
	}
	return rows
}

var csvRate = regexp.MustCompile(`(?m)^"[^"]*","([0-9.]+)"`)

// redisBenchmark is the rate that the program of that name reports for 32
// connections. It fails on an error reply; its seed makes the final state comparable.
func redisBenchmark(command string, ids, depth, commands int) measure {
	return measure{quantity: rate, commands: commands, take: func(s *server, work *script) (sample, error) {
		host, port, err := net.SplitHostPort(s.Addr)
		if err != nil {
			return sample{}, err
		}
		ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
		defer cancel()
		args := fmt.Sprintf("-h %s -p %s -c 32 -P %d -n %d -r %d --seed %d --csv %s", host, port, depth, commands, ids, work.seed+1, command)
		program := exec.CommandContext(ctx, filepath.Join(filepath.Dir(*redisPath), "redis-benchmark"), strings.Fields(args)...)

		var output []byte
		var elapsed time.Duration
		got, err := s.account(func() (err error) {
			start := time.Now()
			output, err = program.CombinedOutput()
			elapsed = time.Since(start)
			return err
		})
		if err != nil {
			return sample{}, fmt.Errorf("redis-benchmark: %w\n%s", err, output)
		}
		match := csvRate.FindSubmatch(output)
		if match == nil {
			return sample{}, fmt.Errorf("redis-benchmark reported no rate:\n%s", output)
		}
		got.generatorBusy = float64(program.ProcessState.UserTime()+program.ProcessState.SystemTime()) / float64(elapsed)
		got.figure, err = strconv.ParseFloat(string(match[1]), 64)
		return got, err
	}}
}
