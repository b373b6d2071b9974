package main

import (
	"fmt"
	"slices"
)

func memoryRows(s scale) []row {
	rows := slices.Concat(
		signInMemory(s, "", atMost(0.6), (*pen).signIn),
		signInMemory(s, ", with an expiry", atMost(0.5), func(p *pen, user int) {
			p.signIn(user)
			p.send("EXPIRE", signInKey(user), 40*24*60*60)
		}),
	)

	const days = 30
	bits, capacity := s.of(100*million), s.of(100*million)
	span := s.bits(1 << 32)
	ids := s.of(million)
	hashes := shelf{keys: s.of(million), members: 4, hash: true}
	return append(rows,
		row{
			name:    "Memory of 30 dense bitmaps of 100 M bits",
			setup:   []load{denseDays(days, bits)},
			check:   []load{countDays(days)},
			measure: memory(days*bits/8, "× data"), goal: within(1.15),
		},
		row{
			name:    "Memory of 30 dense bitmaps after 3.6 M SETBITs, 180 reports and 60 rewrites",
			setup:   []load{denseDays(days, bits)},
			work:    busyHour(s, days, bits),
			check:   []load{countDays(days)},
			measure: memory(days*bits/8, "× data"), goal: within(1.15),
		},
		row{
			name:    "Memory of a Bloom filter of 100 M items",
			setup:   fullBloom(capacity, 0.01),
			work:    addUsers(s.of(bloomMembers), "BF.MADD", "bloom"),
			measure: memory(bloomBytes(capacity, 0.01), "× data"), goal: within(1.15), filters: true,
		},
		row{
			name:    "Memory of 20 bitmaps of 2,000 ids over 2³² bits",
			setup:   []load{sparseDays(20, 2000, span)},
			check:   []load{countDays(days)},
			measure: memory(mebibyte, "MiB"), goal: within(64), peerBytes: 24 * span / 8,
		},
		row{
			name:    "Memory per member of a set of 1 M 64-bit ids",
			setup:   []load{each(ids, func(p *pen) { p.send("SADD", "ids", p.Int()) })},
			check:   []load{inAnyOrder(once("SMEMBERS", "ids"))},
			measure: memory(ids, "B"), goal: atMost(0.5),
		},
		row{
			name:    "Memory per hash of 4 fields, 1 M keys",
			setup:   []load{hashes.fill()},
			check:   []load{once("DBSIZE"), each(10_000, hashes.lookUp)},
			measure: memory(hashes.keys, "B"), goal: atMost(1),
		},
	)
}

// signInMemory stops to measure as one server grows.
func signInMemory(s scale, variant string, g goal, add func(p *pen, user int)) []row {
	var rows []row
	present := 0
	for _, millions := range []int{1, 3, 10} {
		first, users := present, s.of(millions*million)
		rows = append(rows, row{
			name:    fmt.Sprintf("Memory per sign-in key, %d M keys%s", millions, variant),
			more:    []load{each(users-first, func(p *pen) { add(p, first+p.index) })},
			check:   []load{once("DBSIZE"), sampleSignIns(users)},
			measure: memory(users, "B"), goal: g,
		})
		present = users
	}
	return sharing(rows...)
}

// busyHour is an hour of a server that takes 1,000 SETBITs a second, reports on
// a week every twenty seconds, and replaces a day every minute.
func busyHour(s scale, days, bits int) load {
	return load{ops: 180, op: func(p *pen) {
		for range s.of(20_000) {
			p.send("SETBIT", day(p.IntN(days)), p.IntN(bits), 1)
		}
		p.send(bitOp("OR", 7)...)
		p.send("BITCOUNT", "result")
		p.send("DEL", "result")
		if p.index%3 == 0 {
			p.send("BITOP", "NOT", day(p.index/3%days), day(p.IntN(days)))
		}
	}}
}
