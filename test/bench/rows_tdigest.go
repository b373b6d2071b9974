package main

import "strconv"

// responseTime draws milliseconds, with a long tail.
func (p *pen) responseTime() string { return strconv.FormatFloat(30*p.ExpFloat64(), 'f', 3, 64) }

func tdigestRows(s scale) []row {
	// Estimates depend on the order of the connections, but the extremes do not.
	fill := func(keys int) []load {
		return []load{each(keys, func(p *pen) {
			args := []any{"TDIGEST.ADD", page(p.index)}
			for range 700 {
				args = append(args, p.responseTime())
			}
			p.send("TDIGEST.CREATE", page(p.index))
			p.send(args...)
		})}
	}
	const keys = 100
	state := []load{each(keys, func(p *pen) { p.send("TDIGEST.MAX", page(p.index)) })}
	percentiles := func(p *pen) { p.send("TDIGEST.QUANTILE", page(p.IntN(keys)), "0.5", "0.99") }
	add := func(p *pen) { p.send("TDIGEST.ADD", page(p.IntN(keys)), p.responseTime()) }
	mixed := func(p *pen) {
		for range 4 {
			add(p)
		}
		percentiles(p)
	}
	many := s.of(2000)
	return append(sharing(
		job{speedup: 0.8, row: row{name: "TDIGEST.QUANTILE of two percentiles", setup: fill(keys), work: load{ops: s.of(100_000), op: percentiles}, filters: true}}.deep(),
		job{speedup: 2, row: row{name: "TDIGEST.ADD over 100 keys", work: load{ops: s.of(300_000), op: add}, check: state}}.deep(),
		job{speedup: 0.8, row: row{name: "TDIGEST.ADD four times, then QUANTILE", work: load{ops: s.of(30_000), racy: true, op: mixed}, check: state}}.deep(),
	), row{
		name: "Memory per t-digest of 700 values", setup: fill(many), check: []load{once("TDIGEST.INFO", page(0))},
		measure: memory(many, "B"), goal: atMost(1.25), filters: true,
	})
}
