package main

import (
	"slices"
	"time"
)

func bitmapRows(s scale) []row {
	bits := s.of(100 * million)
	missing := monthReport("30 dense days, one missing", bits, atLeast(10))
	missing.more = []load{once("DEL", day(17))}
	return slices.Concat(
		[]row{
			countAfterWrite("BITCOUNT of 100 M bits after a write", bits, 200, countAll),
			countAfterWrite("BITCOUNT of a range of 100 M bits after a write", bits, 200, func(p *pen) {
				p.send("BITCOUNT", day(0), p.IntN(bits/2+1), bits/2+p.IntN(bits/2+1), "BIT")
			}),
			combineThenCount("2 dense days", "AND", 2, bits, 30, atLeast(5), denseDays(2, bits)),
			combineThenCount("7 dense days", "AND", 7, bits, 20, atLeast(3), denseDays(7, bits)),
		},
		sharing(
			combineThenCount("30 dense days", "OR", 30, bits, 3, atLeast(3), denseDays(30, bits)),
			row{
				name: "SETBIT while another client loops BITOP over 30 days, p99, all cores",
				// Without the pause, quick replies between two stalls would push the stalls out of the p99.
				work: load{ops: 800, conns: 16, pause: 5 * time.Millisecond, op: func(p *pen) {
					p.send("SETBIT", day(0), p.own(bits), 1)
				}},
				check:   []load{once(bitOp("OR", 30)...), once("GET", "result")},
				measure: tailLatencyDuring(once(bitOp("OR", 30)...)), goal: atLeast(10),
			},
			missing,
		),
		[]row{
			monthReport("30 days at 0.01 %", bits, atLeast(50), sparseDays(30, max(bits/10_000, 1), bits)),
			monthReport("30 days at 1 %", bits, atLeast(3), scatteredDays(30, bits/100, bits)),
			monthReport("30 days at 1 % in clusters", bits, atLeast(3), clusteredDays(30, bits)),
		},
	)
}

// monthReport has one round, since Valkey is very slow to combine so many bitmaps.
func monthReport(sources string, bits int, g goal, setup ...load) row {
	r := combineThenCount(sources, "OR", 30, bits, 9, g, setup...)
	r.oneRound = true
	return r
}

// tenfoldRows repeat three rows on ten times the bits.
func tenfoldRows(s scale) []row {
	bits := s.bits(billion)
	week := combineThenCount("7 dense days of 1,000 M bits", "AND", 7, bits, 3, atLeast(3), denseDays(7, bits))
	week.peerBytes = 6 * bits // 48 bitmaps: three servers and the script, with room to spare
	return []row{
		setBitOver(s, "1,000 M", bits).deep(),
		countAfterWrite("BITCOUNT of 1,000 M bits after a write", bits, 20, countAll),
		week,
	}
}

func countAll(p *pen) { p.send("BITCOUNT", day(0)) }

func bitOp(operator string, days int) []any { return repeat(days, day, "BITOP", operator, "result") }

func countAfterWrite(name string, bits, queries int, count func(*pen)) row {
	return row{
		name:  name,
		setup: []load{denseDays(1, bits)},
		work: load{ops: queries, op: func(p *pen) {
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
