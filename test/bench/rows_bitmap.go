package main

import (
	"time"
)

func bitmapRows(s scale) []row {
	bits := s.of(100 * million)
	month := denseDays(30, bits)
	return []row{
		countAfterWrite("BITCOUNT of 100 M bits after a write", bits, func(p *pen) { p.send("BITCOUNT", day(0)) }),
		countAfterWrite("BITCOUNT of a range of 100 M bits after a write", bits, func(p *pen) {
			p.send("BITCOUNT", day(0), p.IntN(bits/2+1), bits/2+p.IntN(bits/2+1), "BIT")
		}),
		combineThenCount("2 dense days", "AND", 2, bits, 30, atLeast(5), denseDays(2, bits)),
		combineThenCount("7 dense days", "AND", 7, bits, 20, atLeast(3), denseDays(7, bits)),
		combineThenCount("30 dense days", "OR", 30, bits, 5, atLeast(3), month),
		combineThenCount("30 dense days, one missing", "OR", 30, bits, 3, atLeast(10), month, once("DEL", day(17))),
		combineThenCount("30 days at 0.01 %", "OR", 30, bits, 3, atLeast(50), sparseDays(30, max(bits/10_000, 1), bits)),
		{
			name:  "SETBIT while another client loops BITOP over 30 days, p99, all cores",
			setup: []load{month},
			// Without the pause, quick replies between two stalls would push the stalls out of the p99.
			work: load{ops: 800, conns: 16, pause: 5 * time.Millisecond, op: func(p *pen) {
				p.send("SETBIT", day(0), p.own(bits), 1)
			}},
			check:   []load{once(bitOp("OR", 30)...), once("GET", "result")},
			measure: tailLatencyDuring(once(bitOp("OR", 30)...)), goal: atLeast(10), allCores: true,
		},
	}
}

func bitOp(operator string, days int) []any { return repeat(days, day, "BITOP", operator, "result") }

func countAfterWrite(name string, bits int, count func(*pen)) row {
	return row{
		name:  name,
		setup: []load{denseDays(1, bits)},
		work: load{ops: 500, op: func(p *pen) {
			p.send("SETBIT", day(0), p.IntN(bits), 1)
			count(p)
		}},
		measure: latency, goal: atLeast(5),
	}
}

// combineThenCount writes to a source first, so that no answer can be reused.
func combineThenCount(sources, operator string, days, bits, queries int, g goal, setup ...load) row {
	return row{
		name:  "BITOP " + operator + " then BITCOUNT, " + sources + ", all cores",
		setup: setup,
		work: load{ops: queries, op: func(p *pen) {
			p.send("SETBIT", day(0), p.IntN(bits), 1)
			p.send(bitOp(operator, days)...)
			p.send("BITCOUNT", "result")
		}},
		check:   []load{once("GET", "result")},
		measure: latency, goal: g, allCores: true,
	}
}
