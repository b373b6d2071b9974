package main

import (
	"slices"
	"strings"
)

// rareRows are the commands and sizes outside the usual work that are, or have been, slower than the peers'.
func rareRows(s scale) []row {
	return slices.Concat(shortStringRows(s), algebraRows(s), sortRows(s), restoreRows(s), wholeFilterRows(s), wholeKeyspaceRows(s))
}

// again is the row of one command that is sent over and over.
func again(name string, ops int, command ...any) row {
	work := load{ops: ops, depth: 16, op: func(p *pen) { p.send(command...) }}
	return row{name: name + ", depth 16", work: work, measure: throughput(1), goal: atLeast(1)}
}

func (r row) after(setup ...load) row {
	r.more = setup
	return r
}

func (r row) checkedBy(command ...any) row {
	r.check = []load{inAnyOrder(once(command...))}
	return r
}

// unordered is for replies that each server orders, cuts or words in its own way.
func (r row) unordered() row {
	r.work.racy = true
	return r
}

func shortStringRows(s scale) []row {
	bitOp := func(name string, ops int, op string, n int, source func(int) label) row {
		return again("BITOP "+op+" of "+name, s.of(ops), repeat(n, source, "BITOP", op, "result")...).checkedBy("GET", "result")
	}
	return slices.Concat(
		sharing(
			bitOp("a string of 20 KB", 10_000, "NOT", 1, day).after(denseDays(1, 160_000)),
			bitOp("3 sign-in keys", 50_000, "AND", 3, signInKey).after(signIns(1000)),
			bitOp("1,000 sign-in keys", 500, "OR", 1000, signInKey),
			again("INCRBYFLOAT", s.of(50_000), "INCRBYFLOAT", "sum", "0.1"),
		),
		getAndSet("of 20 KB over 200 keys, depth 16", 20_000, s.of(200), load{ops: s.of(5000), depth: 16}),
	)
}

func algebraRows(s scale) []row {
	set := func(key string, first, n int) load {
		return each(n, func(p *pen) { p.send("SADD", key, user(first+p.index)) })
	}
	many := s.of(100_000)
	numbers := each(500, func(p *pen) { p.send("RPUSH", "numbers", p.IntN(million)) })
	jobs := each(3000, func(p *pen) { p.send("RPUSH", "jobs", label{strings.Repeat("job", 64), 10*million + p.index, ""}) })
	return sharing(
		again("SDIFFSTORE of sets of 100,000 and 8", s.of(16), "SDIFFSTORE", "result", "large", "few").
			after(set("large", 0, many), set("few", 0, 8)).checkedBy("SMEMBERS", "result"),
		again("SINTERSTORE of two sets of 100,000", s.of(16), "SINTERSTORE", "result", "large", "other").
			after(set("other", many/2, many)).checkedBy("SMEMBERS", "result"),
		again("SUNION of two sets of 100", s.of(3000), "SUNION", "a", "b").
			after(set("a", 0, 100), set("b", 50, 100)).unordered().checkedBy("SUNION", "a", "b"),
		again("SORT of a list of 500", s.of(2000), "SORT", "numbers").after(numbers),
		again("DUMP of a list of 500", s.of(10_000), "DUMP", "numbers").unordered().checkedBy("LLEN", "numbers"),
		again("LRANGE of 3,000 jobs of 200 B", s.of(400), "LRANGE", "jobs", 0, -1).after(jobs),
	)
}

func wholeFilterRows(s scale) []row {
	sketch := func(key string) []load {
		count := each(s.of(10_000), func(p *pen) { p.send("CMS.INCRBY", key, p.popularPage(0), 1) })
		return []load{once("CMS.INITBYDIM", key, 2000, 7), count}
	}
	merge := again("CMS.MERGE of two sketches of 2,000 × 7", s.of(2000), "CMS.MERGE", "sum", 2, "a", "b").
		after(slices.Concat(sketch("a"), sketch("b"), sketch("sum"))...).checkedBy(repeat(100, page, "CMS.QUERY", "sum")...)
	merge.filters = true
	// Which pages lead depends on chance.
	leaders := each(s.of(50_000), func(p *pen) { p.send("TOPK.ADD", "pages", p.popularPage(0)) })
	leaders.racy = true
	return sharing(
		merge,
		again("TOPK.LIST of 1,000", s.of(1000), "TOPK.LIST", "pages", "WITHCOUNT").
			after(once("TOPK.RESERVE", "pages", 1000, 5000, 5, "0.9"), leaders).unordered().checkedBy("TOPK.QUERY", "pages", page(1)),
		again("DUMP of a Bloom filter of 1 M items, a tenth full", s.of(16), "DUMP", "seen").
			after(once("BF.RESERVE", "seen", "0.001", s.of(million)), addUsers(s.of(100_000), "BF.MADD", "seen")).
			unordered().checkedBy("BF.CARD", "seen"),
	)
}

func wholeKeyspaceRows(s scale) []row {
	const pattern = "sign:1000012*"
	return sharing(
		again("DBSIZE", s.of(50_000), "DBSIZE").after(signIns(s.of(100_000))),
		again("INFO", s.of(3000), "INFO").unordered().checkedBy("DBSIZE"),
		again("KEYS that finds 10 of 100,000", s.of(32), "KEYS", pattern).unordered().checkedBy("KEYS", pattern),
	)
}
