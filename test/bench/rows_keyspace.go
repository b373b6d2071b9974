package main

import (
	"slices"
	"time"
)

func keyspaceRows(s scale) []row {
	keys, small, ops := s.of(million), s.of(500_000), s.of(300_000)
	return slices.Concat(
		sharing(append(
			getAndSet("of 16 B over 500,000 keys, depth 64", 16, small, load{ops: s.of(500_000), conns: 32, depth: 64}),
			everyday("MGET of 10 over 500,000 keys", ops/5+1, func(p *pen) {
				p.send(repeat(10, func(int) label { return user(p.IntN(small)) }, "MGET")...)
			}),
			everyday("INCR over 500,000 keys", ops, func(p *pen) { p.send("INCR", page(p.own(small))) }),
		)...),
		getAndSet("of 64 KiB over 2,000 keys, depth 4", 64<<10, s.of(2000), load{ops: s.of(4000), conns: 4, depth: 4}),
		getAndSet("of 512 KiB over 200 keys", 512<<10, s.of(200), load{ops: s.of(400)}),
		getAndSet("of 4 MiB over 20 keys", 4<<20, s.of(20), load{ops: s.of(50)}),
		getAndSet("of 12 MB over 8 keys", 12*million, s.of(8), load{ops: s.of(20)}),
		[]row{
			{
				name:    "Worst GET while 15 M keys are written",
				setup:   []load{once("SET", "greeting", "hello")},
				work:    load{ops: 100, pause: time.Millisecond, op: func(p *pen) { p.send("GET", "greeting") }},
				check:   []load{once("DBSIZE")},
				measure: stallDuring(load{ops: s.of(15 * million), conns: 4, depth: 64, op: func(p *pen) { p.signIn(p.index) }}),
				goal:    atLeast(1),
			},
			{name: "SCAN of 1 M keys, COUNT 1000", setup: []load{signIns(keys)}, measure: fullScan(1000), goal: atLeast(1)},
			{name: "Expiry of 1 M keys at once", setup: []load{signIns(keys)}, measure: massExpiry(keys), goal: atLeast(1)},
			{
				name: "PUBLISH to 4 subscribers, depth 64",
				work: load{ops: s.of(100_000), depth: 64, subscribers: 4, op: func(p *pen) {
					p.send("PUBLISH", p.channel(), p.stranger(0))
				}},
				measure: throughput(1), goal: atLeast(1),
			},
		},
	)
}

// everyday is the row of a command that has only to keep up with the peers.
func everyday(name string, ops int, op func(*pen)) row {
	return job{speedup: 1, row: row{name: name, work: load{ops: ops, op: op}}}.deep()
}

func getAndSet(name string, bytes, keys int, shape load) []row {
	read := func(p *pen) { p.send("GET", user(p.IntN(keys))) }
	fill := load{ops: keys, depth: shape.depth, op: func(p *pen) { p.send("SET", user(p.index), p.noise(bytes, halfSet)) }}
	get := row{name: "GET " + name, setup: []load{fill}, work: shape, measure: throughput(1), goal: atLeast(1)}
	get.work.op = read
	set := get
	set.name, set.check = "SET "+name, []load{each(min(keys, 1000), read)}
	set.work.op = func(p *pen) { p.send("SET", user(p.own(keys)), p.noise(bytes, halfSet)) }
	return sharing(get, set)
}
