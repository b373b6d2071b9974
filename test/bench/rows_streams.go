package main

import (
	"fmt"
	"slices"
)

// Streams have only to be near the peers.
const streamSpeed, streamMemory = 0.8, 1.25

func streamRows(s scale) []row {
	entries := s.of(million)
	add := func(p *pen, key, id any) { p.send("XADD", key, id, "event", "login", "user", p.IntN(100*million)) }
	fill := each(entries, func(p *pen) { add(p, "events", fmt.Sprint(1+p.index/4, "-*")) })
	group := once("XGROUP", "CREATE", "events", "workers", "0")
	someID := func(p *pen) string { return fmt.Sprint(1+p.IntN(entries)/4, "-0") }
	summary := once("XPENDING", "events", "workers")
	timed := func(name string, ops int, racy bool, op func(*pen)) row {
		return job{speedup: streamSpeed, row: row{name: name, work: load{ops: s.of(ops), op: op, racy: racy}}}.deep()
	}

	capped := timed("XADD with MAXLEN ~ 1000 over 100 streams", 200_000, true, func(p *pen) {
		p.send("XADD", page(p.IntN(100)), "MAXLEN", "~", 1000, "*", "event", "login", "user", 12345678)
	})
	capped.check = []load{each(100, func(p *pen) { p.send("XLEN", page(p.index)) })}

	ranged := timed("XRANGE of 10 in a stream of 1 M", 50_000, false, func(p *pen) { p.send("XRANGE", "events", someID(p), "+", "COUNT", 10) })
	ranged.setup = []load{fill, group}

	// Each connection works through a stream of its own, so it knows the IDs.
	worked := timed("XADD, XREADGROUP and XACK", 60_000, false, func(p *pen) {
		key, id := page(p.conn), fmt.Sprint(1+p.seed, "-", p.index)
		add(p, key, id)
		p.send("XREADGROUP", "GROUP", "workers", "ann", "COUNT", 1, "STREAMS", key, ">")
		p.send("XACK", key, "workers", id)
	})
	worked.setup = []load{each(worked.work.conns, func(p *pen) { p.send("XGROUP", "CREATE", page(p.index), "workers", "0", "MKSTREAM") })}

	return slices.Concat([]row{capped, capped.logged(), worked, ranged}, sharing(
		row{
			name:  "Memory per entry of a stream of 1 M",
			setup: []load{fill}, check: []load{once("XLEN", "events")},
			measure: memory(entries, "B"), goal: atMost(streamMemory),
		},
		row{
			name: "Memory per entry of a stream of 1 M, all pending",
			more: []load{group, each(entries/100+1, func(p *pen) {
				p.send("XREADGROUP", "GROUP", "workers", user(p.index%10), "COUNT", 100, "STREAMS", "events", ">")
			})},
			check:   []load{summary},
			measure: memory(entries, "B"), goal: atMost(streamMemory),
		}))
}
