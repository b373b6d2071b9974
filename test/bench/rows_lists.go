package main

import (
	"fmt"
	"slices"
)

func listRows(s scale) []row {
	small := rack{keys: s.of(200_000), length: 8, where: "over 200,000 lists of 8"}
	large := rack{keys: 1, length: s.of(million), where: "on one list of 1 M"}
	middle := user(large.length / 2)
	return slices.Concat(
		small.rows(s, everyday("SORT "+small.where, s.of(50_000), func(p *pen) { p.send("SORT", page(p.IntN(small.keys)), "ALPHA") })),
		large.rows(s,
			timed("LRANGE of 1 M elements", "LRANGE", page(0), 0, -1),
			timed("LPOS in the middle of 1 M elements", "LPOS", page(0), middle),
			timed("SORT of 1 M elements, first 10", "SORT_RO", page(0), "ALPHA", "DESC", "LIMIT", 0, 10),
			timed("LINSERT in the middle of 1 M elements", "LINSERT", page(0), "AFTER", middle, "new"),
			timed("LREM over 1 M elements", "LREM", page(0), 0, "new")),
		blockingRows(s),
	)
}

func timed(name string, command ...any) row {
	return row{name: name, work: once(command...), measure: latency, goal: atLeast(1)}
}

// A rack is so many lists, each with so many elements to begin with.
type rack struct {
	keys, length int
	where        string
}

// rows read first. The writes keep each list's length, and all push the same element,
// so that the final state does not depend on which connection is served first.
func (r rack) rows(s scale, more ...row) []row {
	key := func(p *pen) label { return page(p.IntN(r.keys)) }
	window := min(r.length, 100)
	lookUp := everyday("LINDEX "+r.where, s.of(200_000), func(p *pen) { p.send("LINDEX", key(p), p.IntN(r.length)) })
	lookUp.setup = []load{r.fill()}
	read := job{speedup: 1, row: row{
		name: fmt.Sprintf("LRANGE of %d %s", window, r.where),
		work: load{ops: s.of(50_000), op: func(p *pen) { p.send("LRANGE", key(p), 0, window-1) }},
	}}

	queue := r.writing("RPUSH and LPOP", s, func(p *pen) {
		list := key(p)
		p.send("RPUSH", list, user(0))
		p.send("LPOP", list)
	})
	capped := r.writing("LPUSH and LTRIM", s, func(p *pen) {
		list := key(p)
		p.send("LPUSH", list, user(0))
		p.send("LTRIM", list, 0, r.length-1)
	})
	rotate := r.writing("LMOVE", s, func(p *pen) {
		list := key(p)
		p.send("LMOVE", list, list, "LEFT", "RIGHT")
	})
	return sharing(slices.Concat([]row{lookUp, read.deep(), read.unpipelined(s)}, more,
		[]row{rotate.deep(), rotate.unpipelined(s), queue.deep(), queue.unpipelined(s), capped.deep()})...)
}

func (r rack) writing(name string, s scale, op func(*pen)) job {
	return job{speedup: 1, row: row{
		name:  name + " " + r.where,
		work:  load{ops: s.of(200_000), op: op, racy: true},
		check: []load{each(min(r.keys, 1000), func(p *pen) { p.send("LRANGE", page(p.index), 0, 999) })},
	}}
}

func (r rack) fill() load {
	const atOnce = 1000
	return each(r.keys, func(p *pen) {
		for first := 0; first < r.length; first += atOnce {
			p.send(repeat(min(atOnce, r.length-first), func(i int) label { return user(first + i) }, "RPUSH", page(p.index))...)
		}
	})
}
