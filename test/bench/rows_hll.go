package main

import "fmt"

func hllRows(s scale) []row {
	const sparseItems = 1000 // few enough to stay under Redis's 3,000 bytes
	newPage := func(p *pen) label { return page(p.seed*million + p.index/sparseItems) }
	rows := []row{
		{
			// A key that has seen few items changes often, so the count is often stale.
			name:  "PFADD then PFCOUNT, dense key, depth 64 (pairs a second)",
			setup: []load{densePages(32)},
			work: load{ops: s.of(25_000), conns: 32, depth: 32, op: func(p *pen) {
				p.send("PFADD", page(p.conn), p.stranger(0))
				p.send("PFCOUNT", page(p.conn))
			}},
			measure: throughput(1), goal: atLeast(3),
		},
		{
			name: "PFADD filling new sparse keys, 100 items at once (items a second)",
			work: load{ops: s.of(500), depth: 8, op: func(p *pen) {
				for range sparseItems / 100 {
					p.send(repeat(100, p.stranger, "PFADD", page(p.seed*million+p.index))...)
				}
			}},
			check:   []load{countPages(s.of(500))},
			measure: throughput(sparseItems), goal: atLeast(3),
		},
		{
			name:    "PFADD filling new sparse keys, an item at once, depth 1,000",
			work:    load{ops: s.of(500_000), depth: sparseItems, op: func(p *pen) { p.send("PFADD", newPage(p), p.stranger(0)) }},
			check:   []load{countPages(s.of(500))},
			measure: throughput(1), goal: atLeast(3),
		},
	}
	for _, pages := range []int{30, 365} {
		rows = append(rows, sharing(union(s, pages, "PFCOUNT"), union(s, pages, "PFMERGE", "union"))...)
	}
	return rows
}

// union writes to a source first, so that no answer can be reused.
func union(s scale, pages int, command ...any) row {
	return row{
		name:  fmt.Sprintf("%s of %d dense keys", command[0], pages),
		setup: []load{densePages(pages)},
		work: load{ops: s.of(45_000 / pages), op: func(p *pen) {
			p.send("PFADD", page(p.IntN(pages)), p.stranger(0))
			p.send(repeat(pages, page, command...)...)
		}},
		check:   []load{once("PFCOUNT", "union")},
		measure: latency, goal: atLeast(1.5),
	}
}
