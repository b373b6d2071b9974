package main

import "slices"

// A mix is an application's pipeline: the commands of one operation, on several keys, over and over.
type mix struct {
	name         string
	commands     int // in one operation
	depth        int // in commands
	op           func(*pen)
	racy         bool
	filters      bool
	setup, check []load
	goal, logged float64 // the goals with persistence off, and with the log on
}

// mixedRows has every mix with persistence off, and then with the log on.
func mixedRows(s scale) []row {
	var off, on []row
	for _, m := range mixes(s) {
		off = append(off, m.row(s, m.goal))
		on = append(on, m.row(s, m.logged).logged())
	}
	return slices.Concat(off, on)
}

func (m mix) row(s scale, goal float64) row {
	const conns, batches = 32, 25_000
	depth := max(m.depth/m.commands, 1)
	return row{
		name:  m.name,
		setup: m.setup, check: m.check, filters: m.filters,
		work:    load{ops: max(s.of(batches), conns) * depth, conns: conns, depth: depth, op: m.op, racy: m.racy},
		measure: throughput(m.commands), goal: atLeast(goal),
	}
}

func mixes(s scale) []mix {
	users := max(s.of(million), 32)
	return []mix{
		setBitMix("one key", 1, users),
		setBitMix("64 keys", 64, users),
		pfAddMix("20 keys", 20, 1.8, densePages(20)),
		pfAddMix("20,000 keys", s.of(20_000), 1.5),
		loginMix(users),
		calendarMix(users),
		transactionMix(users),
		shallowMix(users),
	}
}

func setBitMix(keys string, days, users int) mix {
	return mix{
		name: "Mixed: SETBIT over " + keys + ", depth 48", commands: 1, depth: 48, goal: 2, logged: 2,
		setup: []load{denseDays(days, users)},
		op:    func(p *pen) { p.send("SETBIT", day(p.IntN(days)), p.own(users), 1) },
		check: []load{countDays(days)},
	}
}

func pfAddMix(keys string, pages int, goal float64, setup ...load) mix {
	return mix{
		name: "Mixed: PFADD over " + keys + ", depth 48", commands: 1, depth: 48, goal: goal, logged: 2, racy: true,
		setup: setup,
		op:    func(p *pen) { p.send("PFADD", page(p.IntN(pages)), p.stranger(0)) },
		check: []load{countPages(pages)},
	}
}

func loginMix(users int) mix {
	const countries, month = 200, 31 * 24 * 60 * 60
	return mix{
		name: "Mixed: a login of six commands, 1 M users, depth 48", commands: 6, depth: 48, goal: 1.5, logged: 2,
		racy: true, filters: true,
		setup: []load{
			denseDays(1, users), signIns(users), densePages(1),
			once("BF.RESERVE", "bloom", "0.01", users), addUsers(users/2, "BF.MADD", "bloom"),
		},
		op: func(p *pen) {
			id := p.IntN(users)
			p.send("SETBIT", day(0), id, 1)
			p.signIn(id)
			p.send("PFADD", page(0), user(id))
			p.send("EXPIRE", signInKey(id), month)
			p.send("BF.EXISTS", "bloom", user(id))
			p.send("HINCRBY", "logins", country(id%countries), 1)
		},
		check: []load{
			countDays(1), sampleSignIns(users), countPages(1), once(repeat(countries, country, "HMGET", "logins")...),
			each(10_000, func(p *pen) { p.send("PERSIST", signInKey(p.IntN(users))) }),
		},
	}
}

func calendarMix(users int) mix {
	return mix{
		name: "Mixed: a calendar, BITFIELD GET and BITCOUNT over 1 M keys, depth 48", commands: 2, depth: 48, goal: 1.5, logged: 1.5,
		setup: []load{signIns(users)},
		op: func(p *pen) {
			key := signInKey(p.IntN(users))
			p.send("BITFIELD", key, "GET", "u31", 0)
			p.send("BITCOUNT", key)
		},
	}
}

func transactionMix(users int) mix {
	return mix{
		name: "Mixed: MULTI, SETBIT, PFADD, EXEC, depth 48", commands: 4, depth: 48, goal: 1.5, logged: 1.5, racy: true,
		setup: []load{denseDays(1, users), densePages(1)},
		op: func(p *pen) {
			id := p.IntN(users)
			p.send("MULTI")
			p.send("SETBIT", day(0), id, 1)
			p.send("PFADD", page(0), user(id))
			p.send("EXEC")
		},
		check: []load{countDays(1), countPages(1)},
	}
}

func shallowMix(users int) mix {
	const pages = 20
	return mix{
		name: "Mixed: SETBIT, PFADD, GETBIT and INCR, depth 8", commands: 4, depth: 8, goal: 1.1, logged: 1.3, racy: true,
		setup: []load{denseDays(2, users), densePages(pages)},
		op: func(p *pen) {
			id := p.IntN(users)
			p.send("SETBIT", day(1), id, 1)
			p.send("PFADD", page(p.IntN(pages)), user(id))
			p.send("GETBIT", day(0), id)
			p.send("INCR", "visits")
		},
		check: []load{countDays(2), countPages(pages), once("GET", "visits")},
	}
}
