package main

import (
	"slices"
	"strings"
)

func zsetRows(s scale) []row {
	small, large := boards{s.of(200_000), 8}, boards{1, s.of(million)}
	return slices.Concat(
		small.rows("over 200,000 keys of 8", s),
		large.rows("on one key of 1 M", s),
		unionRows(s),
		middlingZsetRows(s),
		delayedJobRows(s),
		[]row{
			large.memory("Memory per member of a sorted set of 1 M", large.members),
			boards{s.of(million), 8}.memory("Memory per sorted set of 8 members, 1 M keys", s.of(million)),
		},
	)
}

// boards are so many sorted sets, each with so many members to begin with.
type boards struct{ keys, members int }

const topScore = million

func (b boards) fill() load {
	const atOnce = 1000
	return each(b.keys, func(p *pen) {
		for first := 0; first < b.members; first += atOnce {
			p.addMembers(page(p.index), first, min(first+atOnce, b.members))
		}
	})
}

// addMembers gives random scores to the users from first up to end, in one command.
func (p *pen) addMembers(key any, first, end int) {
	args := []any{"ZADD", key}
	for member := first; member < end; member++ {
		args = append(args, p.IntN(topScore), user(member))
	}
	p.send(args...)
}

// draw picks a key, and a member out of so many times those that it has at first.
func (b boards) draw(p *pen, times int) (key, member label) {
	n := p.own(times * b.keys * b.members)
	return page(n % b.keys), user(n / b.keys)
}

func (b boards) ask(command string) func(*pen) {
	return func(p *pen) {
		key, member := b.draw(p, 1)
		p.send(command, key, member)
	}
}

func (b boards) slice(p *pen) {
	first := p.IntN(max(b.members-10, 1))
	p.send("ZRANGE", page(p.IntN(b.keys)), first, first+9, "WITHSCORES")
}

func (b boards) write(command string, times, greatest int) func(*pen) {
	return func(p *pen) {
		key, member := b.draw(p, times)
		p.send(command, key, p.IntN(greatest), member)
	}
}

// rows read first, and then write. Each is measured with and without pipelining.
func (b boards) rows(where string, s scale) (rows []row) {
	state := []load{each(1000, b.slice)}
	for _, r := range []row{
		{name: "ZSCORE", work: load{op: b.ask("ZSCORE")}, setup: []load{b.fill()}},
		{name: "ZRANK", work: load{op: b.ask("ZRANK")}},
		{name: "ZRANGE of up to 10 with scores", work: load{op: b.slice}},
		{name: "ZINCRBY", work: load{op: b.write("ZINCRBY", 1, topScore/10)}, check: state},
		{name: "ZADD", work: load{op: b.write("ZADD", 2, topScore)}, check: state},
		{name: "ZPOPMIN", work: load{op: func(p *pen) { p.send("ZPOPMIN", page(p.IntN(b.keys))) }, racy: true}, check: state},
	} {
		r.name, r.work.ops = r.name+" "+where, s.of(100_000)
		deep := job{speedup: 1, row: r}.deep()
		r.work.ops = s.of(20_000)
		rows = append(rows, deep, job{row: r}.as("no pipelining", 32, 1, atLeast(1)))
	}
	return sharing(rows...)
}

func (b boards) memory(name string, units int) row {
	return row{name: name, setup: []load{b.fill()}, check: []load{each(1000, b.slice)}, measure: memory(units, "B"), goal: atMost(1)}
}

func unionRows(s scale) []row {
	small := boards{s.of(10_000), 50}
	many := everyday("ZUNION of two sorted sets of 50 with scores", s.of(10_000), func(p *pen) {
		p.send("ZUNION", 2, page(p.IntN(small.keys)), page(p.IntN(small.keys)), "WITHSCORES")
	})
	many.setup = []load{small.fill()}
	return []row{many, {
		name:    "ZUNIONSTORE of two sorted sets of 1 M",
		setup:   []load{boards{2, s.of(million)}.fill()},
		work:    once("ZUNIONSTORE", "union", 2, page(0), page(1)),
		check:   []load{once("ZRANGE", "union", 0, 999, "WITHSCORES")},
		measure: latency, goal: atLeast(1),
	}}
}

func middlingZsetRows(s scale) []row {
	b, ops := boards{2, 3000}, s.of(200)
	result := []any{"ZRANGE", "result", 0, -1, "WITHSCORES"}
	move := job{speedup: 1, row: row{
		name: "ZREM and ZADD on sorted sets of 3,000",
		work: load{ops: s.of(100_000), op: func(p *pen) {
			key, member := b.draw(p, 1)
			p.send("ZREM", key, member)
			p.send("ZADD", key, p.IntN(topScore), member)
		}},
		check: []load{each(1000, b.slice)},
	}}
	anew := again("DEL and ZADD of 3,000 members", ops).checkedBy(result...)
	anew.work.op = func(p *pen) {
		p.send("DEL", "result")
		p.addMembers("result", 0, b.members)
	}
	return sharing(
		again("ZUNIONSTORE of two sorted sets of 3,000", ops, "ZUNIONSTORE", "result", 2, page(0), page(1)).after(b.fill()).checkedBy(result...),
		again("ZINTERSTORE of two sorted sets of 3,000", ops, "ZINTERSTORE", "result", 2, page(0), page(1)).checkedBy(result...),
		again("ZRANGESTORE of 3,000", ops, "ZRANGESTORE", "result", page(0), 0, -1).checkedBy(result...),
		anew,
		move.deep(),
	)
}

// delayedJobRows have a queue whose members are whole jobs, and whose scores are times.
func delayedJobRows(s scale) []row {
	waiting, payload := s.of(200_000), strings.Repeat("j", 190)
	schedule := func(p *pen, at int) { p.send("ZADD", "schedule", at, label{"job:", at, payload}) }
	fill := []load{each(waiting, func(p *pen) { schedule(p, p.index) })}
	length := []load{once("ZCARD", "schedule")}
	cycle := everyday("ZADD and ZPOPMIN of 200-byte jobs, 200,000 waiting", waiting/2, func(p *pen) {
		schedule(p, (1+p.seed)*waiting+p.index)
		p.send("ZPOPMIN", "schedule")
	}).unordered()
	cycle.setup, cycle.check = fill, length
	return []row{cycle, {
		name: "Memory per 200-byte job in a sorted set", setup: fill, check: length, measure: memory(waiting, "B"), goal: atMost(1),
	}}
}
