package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	yearDays     = 365
	rollingDays  = 30
	weekDays     = 7
	yearWeeks    = (yearDays + weekDays - 1) / weekDays
	funnelSteps  = 4
	funnelDays   = yearDays / funnelSteps
	funnelWindow = 7
)

// stepDay reads the year's keys as a quarter of each step of a funnel.
func stepDay(step, n int) label { return day(step*funnelDays + n) }

// A question is asked of a year of days in one command, and in the best way known without it.
type question struct {
	name    string
	command []any
	goal    goal
	// bitOps sends the BITOPs and BITCOUNTs, and answer turns their counts into the command's.
	bitOps func(*pen)
	answer func(counts []int) []int
	sql    string
}

func questions() []question {
	year := func(name string, options ...any) []any {
		return append(repeat(yearDays, day, name, yearDays), options...)
	}
	steps := repeat(funnelSteps*funnelDays, day, "BM.FUNNEL", funnelSteps, funnelSteps*funnelDays)
	return []question{
		{"Rolling 30-day actives", year("BM.SERIES", "WINDOW", rollingDays), atLeast(25), rollingByBlocks, slices.Clone[[]int], rollingSQL},
		{"Daily lifecycle", year("BM.LIFECYCLE"), atLeast(10), lifecycleByBitOps, lifecycleOf, lifecycleSQL},
		{"Weekly cohorts", year("BM.COHORTS", "BY", weekDays), atLeast(10), cohortsByBitOps, slices.Clone[[]int], cohortsSQL},
		{"A 7-day funnel of four steps of 91 days each", append(steps, "WINDOW", funnelWindow), atLeast(10), funnelByBitOps, slices.Clone[[]int], funnelSQL},
	}
}

// asked repeats the command, which is quick, and compares one of its replies.
func (q question) asked() load {
	const times = 5
	return load{ops: times, op: func(p *pen) { p.send(q.command...) }, gist: func(replies []byte) []int {
		all := integers(replies)
		return all[:len(all)/times]
	}}
}

// perAsking is latency, with the CPU time of one operation, since the peer has only one.
func perAsking() measure {
	m := latency
	m.take = func(s *server, work *script) (sample, error) {
		taken, err := latency.take(s, work)
		taken.cpu /= time.Duration(work.ops)
		return taken, err
	}
	return m
}

// Words with half, and with 29/128, of their bits set have a quarter and a twentieth in common.
func rootOfTwentiethSet(r *rand.Rand) uint64 {
	return r.Uint64() & r.Uint64() & (r.Uint64() | r.Uint64() | r.Uint64() | r.Uint64()&r.Uint64())
}

func sweepRows(s scale) []row {
	all := questions()
	plain := all[0]
	plain.name, plain.bitOps = plain.name+" against a BITOP of 30 keys a day", rollingByWindows
	warm := yearRows(s, "5 %", rootOfTwentiethSet, all)
	warm[0].rest = time.Duration(s.of(int(14 * time.Second))) // past days as sparse as these are packed
	return slices.Concat(yearRows(s, "25 %", halfSet, append(all, plain)), warm, duckDBRows(s))
}

// pairedDays makes each day the intersection of two of a few random bitmaps, which is much quicker
// than sending it. The bitmaps come into use one by one, so there are new ids throughout the year.
func pairedDays(bits int, word func(*rand.Rand) uint64) []load {
	const bases = 28 // they have 378 pairs
	base := func(n int) label { return label{prefix: "base:", number: n} }
	var pairs [][2]label
	for later := range bases {
		for earlier := range later {
			pairs = append(pairs, [2]label{base(earlier), base(later)})
		}
	}
	return []load{
		{ops: bases, op: func(p *pen) { p.send("SET", base(p.index), p.noise(bits/8, word)) }},
		{ops: yearDays, op: func(p *pen) { p.send("BITOP", "AND", day(p.index), pairs[p.index][0], pairs[p.index][1]) }},
		once(repeat(bases, base, "DEL")...),
		countDays(yearDays),
	}
}

func yearRows(s scale, share string, word func(*rand.Rand) uint64, all []question) (rows []row) {
	bits := s.of(100 * million)
	for _, q := range all {
		theirs := load{ops: 1, op: q.bitOps, gist: func(replies []byte) []int { return q.answer(countsOf(bits)(replies)) }}
		rows = append(rows, row{
			name: fmt.Sprintf("%s, 365 days at %s, all cores", q.name, share),
			work: q.asked(), measure: versus(perAsking(), theirs), goal: q.goal, oneRound: true, peerBytes: 3 * yearDays * bits / 8,
		})
	}
	first := &rows[0]
	first.setup, first.allCores, first.redisOnly = pairedDays(bits, word), true, true
	return sharing(append(rows, besideSweep(share, bits, all[0]))...)
}

// besideSweep compares two kinds of long work on Bitloom, by what they cost other clients.
func besideSweep(share string, bits int, q question) row {
	const rival = "beside BITOP"
	m := tailLatencyDuring(once(q.command...))
	besideSweep, besideBitOp := m.take, tailLatencyDuring(once(bitOp("OR", rollingDays)...)).take
	m.take = func(s *server, work *script) (sample, error) {
		if s.name == rival {
			return besideBitOp(s, work)
		}
		return besideSweep(s, work)
	}
	return row{
		name: "SETBIT while another client loops BM.SERIES over 365 days at " + share + ", p99, all cores",
		work: load{ops: 1600, conns: 16, pause: 5 * time.Millisecond, racy: true, op: func(p *pen) {
			p.send("SETBIT", day(0), p.IntN(bits), 1)
		}},
		check: []load{once("BITCOUNT", day(0))}, measure: m, rival: rival, goal: atLeast(1),
	}
}
