package main

import (
	"bytes"
	"slices"
	"strconv"
)

// segmentRows compare Bitloom's own commands with the way that a peer does the same job.
func segmentRows(s scale) []row {
	bits := s.of(100 * million)
	return []row{retentionTriangle(bits), countMonth(bits), loadIDs(s, bits)}
}

// versus is m, with the peers playing their own load in place of the row's work.
func versus(m measure, theirs load) measure {
	take := m.take
	m.take = func(s *server, work *script) (sample, error) {
		if !s.isBitloom() {
			work = theirs.encode(work.seed)
		}
		return take(s, work)
	}
	return m
}

// integers returns the integer replies, at any depth.
func integers(replies []byte) (all []int) {
	for line := range bytes.SplitSeq(replies, crlf) {
		if digits, ok := bytes.CutPrefix(line, []byte(":")); ok {
			n, _ := strconv.Atoi(string(digits))
			all = append(all, n)
		}
	}
	return all
}

// countsOf is integers less BITOP's replies, which are all the bitmaps' length.
func countsOf(bits int) func([]byte) []int {
	return func(replies []byte) []int {
		return slices.DeleteFunc(integers(replies), func(n int) bool { return n == bits/8 })
	}
}

// reportRow writes to a source before each report, so that no answer can be reused.
func reportRow(name string, days, bits int, g goal, ours, theirs func(*pen)) row {
	afterWrite := func(report func(*pen)) load {
		return load{ops: 9, gist: countsOf(bits), op: func(p *pen) {
			p.send("SETBIT", day(0), p.IntN(bits/8*8), 1)
			report(p)
		}}
	}
	return row{
		name: name + ", all cores", setup: []load{denseDays(days, bits)}, work: afterWrite(ours),
		measure: versus(latency, afterWrite(theirs)), goal: g, allCores: true,
	}
}

// retentionTriangle has nine cohorts' sizes and 45 cells.
func retentionTriangle(bits int) row {
	const days = 10
	return reportRow("Ten-day retention triangle: BM.RETENTION against BITOP and BITCOUNT", days, bits, atLeast(10),
		func(p *pen) {
			for cohort := range days - 1 {
				p.send(repeat(days-cohort, func(i int) label { return day(cohort + i) }, "BM.RETENTION")...)
			}
		},
		func(p *pen) {
			for cohort := range days - 1 {
				p.send("BITCOUNT", day(cohort))
				for later := cohort + 1; later < days; later++ {
					p.send("BITOP", "AND", "result", day(cohort), day(later))
					p.send("BITCOUNT", "result")
				}
			}
		})
}

func countMonth(bits int) row {
	const days = 30
	return reportRow("30 dense days: BM.COUNT against BITOP OR and BITCOUNT", days, bits, atLeast(3),
		func(p *pen) { p.send(repeat(days, day, "BM.COUNT", "OR")...) },
		func(p *pen) {
			p.send(bitOp("OR", days)...)
			p.send("BITCOUNT", "result")
		})
}

// loadIDs fills a new bitmap to 2 %. The gist is how many ids were new, with DEL's reply.
func loadIDs(s scale, bits int) row {
	const perOp = 1000
	loading := func(added func(replies []int) int, add func(*pen)) load {
		return load{ops: s.of(2000), depth: 16,
			op: func(p *pen) {
				if p.index == 0 {
					p.send("DEL", day(0))
				}
				add(p)
			},
			gist: func(replies []byte) []int {
				all := integers(replies)
				return []int{all[0], added(all[1:])}
			},
		}
	}
	return row{
		name: "Loading ids: BM.ADD of 1,000 against pipelined SETBIT",
		work: loading(sum, func(p *pen) {
			p.send(repeat(perOp, func(int) label { return label{number: p.IntN(bits)} }, "BM.ADD", day(0))...)
		}),
		measure: versus(throughput(perOp), loading(func(were []int) int { return len(were) - sum(were) }, func(p *pen) {
			for range perOp {
				p.send("SETBIT", day(0), p.IntN(bits), 1)
			}
		})),
		check: []load{once("GET", day(0))}, goal: atLeast(10),
	}
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
