package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// An ingredient is a counting command that a mix can draw. Its writes commute, so
// that the final state does not depend on the order in which connections are served.
type ingredient struct {
	command string
	args    func(*pen) []any // after the key
	data    *dataset
}

// A dataset is the kind of key that an ingredient works on.
type dataset struct {
	prefix  string
	most    int // keys
	filters bool
	create  func(p *pen, key label)
	read    func(p *pen, key label) // its reply shows the key's state
}

const drawnUsers = million

func (p *pen) anyUser(int) label { return user(p.IntN(drawnUsers)) }

func get(p *pen, key label) { p.send("GET", key) }

var (
	dayBitmaps = &dataset{prefix: "day:", most: 365,
		create: func(p *pen, key label) { p.send("SET", key, p.noise(drawnUsers/8, thirdSet)) },
		read:   func(p *pen, key label) { p.send("BITCOUNT", key) },
	}
	monthBitmaps = &dataset{prefix: "sign:", most: million, read: get,
		create: func(p *pen, key label) { p.send("SETBIT", key, 30, 1) },
	}
	packedCounters = &dataset{prefix: "hours:", most: million, read: get,
		create: func(p *pen, key label) { p.send("BITFIELD", key, "SET", "u16", "#23", 1) },
	}
	counters = &dataset{prefix: "views:", most: million, read: get,
		create: func(p *pen, key label) { p.send("INCR", key) },
	}
	hashes = &dataset{prefix: "logins:", most: 100_000,
		create: func(p *pen, key label) { p.send("HINCRBY", key, country(0), 1) },
		read:   func(p *pen, key label) { p.send(repeat(20, country, "HMGET", key)...) },
	}
	hyperLogLogs = &dataset{prefix: "page:", most: 20_000,
		create: func(p *pen, key label) { p.send("PFADD", key, p.anyUser(0)) },
		read:   func(p *pen, key label) { p.send("PFCOUNT", key) },
	}
	bloomFilters = &dataset{prefix: "seen:", most: 20, filters: true,
		create: func(p *pen, key label) {
			p.send("BF.RESERVE", key, "0.01", 2*drawnUsers) // roomy, since when a filter grows depends on the order
			p.send(repeat(10_000, p.anyUser, "BF.MADD", key)...)
		},
		read: func(p *pen, key label) { p.send(repeat(100, p.anyUser, "BF.MEXISTS", key)...) },
	}
	sketches = &dataset{prefix: "hits:", most: 100, filters: true,
		create: func(p *pen, key label) { p.send("CMS.INITBYDIM", key, 2000, 7) },
		read:   func(p *pen, key label) { p.send(repeat(20, page, "CMS.QUERY", key)...) },
	}
)

var ingredients = []ingredient{
	{"SETBIT", func(p *pen) []any { return []any{p.IntN(drawnUsers), 1} }, dayBitmaps},
	{"GETBIT", func(p *pen) []any { return []any{p.IntN(drawnUsers)} }, dayBitmaps},
	{"SETBIT", func(p *pen) []any { return []any{p.IntN(31), 1} }, monthBitmaps},
	{"BITCOUNT", func(*pen) []any { return nil }, monthBitmaps},
	{"BITPOS", func(*pen) []any { return []any{1} }, monthBitmaps},
	{"BITFIELD", func(*pen) []any { return []any{"GET", "u31", 0} }, monthBitmaps},
	{"EXPIRE", func(*pen) []any { return []any{86_400} }, monthBitmaps},
	{"BITFIELD", func(p *pen) []any { return []any{"INCRBY", "u16", 16 * p.IntN(24), 1} }, packedCounters},
	{"INCR", func(*pen) []any { return nil }, counters},
	{"HINCRBY", func(p *pen) []any { return []any{country(p.IntN(20)), 1} }, hashes},
	{"PFADD", func(p *pen) []any { return []any{p.anyUser(0)} }, hyperLogLogs},
	{"PFCOUNT", func(*pen) []any { return nil }, hyperLogLogs},
	{"BF.ADD", func(p *pen) []any { return []any{p.anyUser(0)} }, bloomFilters},
	{"BF.EXISTS", func(p *pen) []any { return []any{p.anyUser(0)} }, bloomFilters},
	{"CMS.INCRBY", func(p *pen) []any { return []any{p.popularPage(0), 1} }, sketches},
}

// drawnRows has a mix for each of n seeds in a row, so that any one can be drawn again alone.
func drawnRows(s scale, firstSeed uint64, n int) []row {
	var rows []row
	for i := range uint64(n) {
		rows = append(rows, drawRow(s, firstSeed+i))
	}
	return under("Drawn mixes", rows)
}

// drawRow draws two to six commands, the number of keys of each kind, the depth, and
// whether the commands are shuffled, are sent as transactions and are logged.
func drawRow(s scale, seed uint64) row {
	random := rand.New(rand.NewPCG(seed, 1))
	m := mix{commands: 2 + random.IntN(5), depth: pick(random, 8, 16, 24, 48, 64, 128), racy: true}
	keys := map[*dataset]int{}
	var drawn []ingredient
	var names []string
	for _, i := range random.Perm(len(ingredients))[:m.commands] {
		in := ingredients[i]
		if keys[in.data] == 0 {
			keys[in.data] = s.of(min(pick(random, 1, 20, 1000, 20_000, million), in.data.most))
			m.include(in.data, keys[in.data])
		}
		drawn = append(drawn, in)
		names = append(names, fmt.Sprintf("%s over %d `%s*`", in.command, keys[in.data], in.data.prefix))
	}
	shuffled, transaction := random.IntN(2) == 0, random.IntN(4) == 0
	m.op = func(p *pen) {
		for _, in := range drawn {
			if shuffled {
				in = pick(p.Rand, drawn...)
			}
			p.send(slices.Concat([]any{in.command, in.data.key(p.IntN(keys[in.data]))}, in.args(p))...)
		}
	}
	if shuffled {
		names = append(names, "shuffled")
	}
	if transaction {
		m = m.inTransaction()
		names = append(names, "in MULTI")
	}
	m.name = fmt.Sprintf("Seed %d: %s, depth %d", seed, strings.Join(names, ", "), m.depth/m.commands*m.commands)
	if random.IntN(2) == 0 {
		return m.row(s, 2).logged()
	}
	return m.row(s, 2)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (d *dataset) key(n int) label { return label{prefix: d.prefix, number: n} }

// include creates so many keys before the work, and reads some of them after it.
func (m *mix) include(d *dataset, keys int) {
	m.setup = append(m.setup, each(keys, func(p *pen) { d.create(p, d.key(p.index)) }))
	m.check = append(m.check, each(min(keys, 10_000), func(p *pen) { d.read(p, d.key(p.index)) }))
	m.filters = m.filters || d.filters
}

func (m mix) inTransaction() mix {
	body := m.op
	m.commands += 2
	m.op = func(p *pen) {
		p.send("MULTI")
		body(p)
		p.send("EXEC")
	}
	return m
}
