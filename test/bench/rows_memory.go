package main

import "fmt"

func memoryRows(s scale) []row {
	var rows []row
	for _, millions := range []int{1, 3, 10} {
		users := s.of(millions * million)
		plain := row{
			name:    fmt.Sprintf("Memory per sign-in key, %d M keys", millions),
			setup:   []load{signIns(users)},
			check:   []load{once("DBSIZE"), sampleSignIns(users)},
			measure: memory(users, "B"), goal: atMost(0.6),
		}
		expiring := plain
		expiring.name, expiring.goal = plain.name+", with an expiry", atMost(0.5)
		expiring.setup = []load{each(users, func(p *pen) {
			p.signIn(p.index)
			p.send("EXPIRE", signInKey(p.index), 40*24*60*60)
		})}
		rows = append(rows, plain, expiring)
	}

	const days = 30
	bits, capacity := s.of(100*million), s.of(100*million)
	span := min(s.of(1<<32), 1<<32)
	countDays := each(days, func(p *pen) { p.send("BITCOUNT", day(p.index)) })
	return append(rows,
		row{
			name:    "Memory of 30 dense bitmaps of 100 M bits",
			setup:   []load{denseDays(days, bits)},
			check:   []load{countDays},
			measure: memory(days*bits/8, "× data"), goal: within(1.15),
		},
		row{
			name:  "Memory of 30 dense bitmaps after 120 reports and rewrites",
			setup: []load{denseDays(days, bits)},
			work: load{ops: 120, op: func(p *pen) {
				p.send(bitOp("OR", 7)...)
				p.send("BITOP", "NOT", day(p.index%days), day(p.IntN(days)))
				p.send("DEL", "result")
			}},
			check:   []load{countDays},
			measure: memory(days*bits/8, "× data"), goal: within(1.15),
		},
		row{
			name:    "Memory of a Bloom filter of 100 M items",
			setup:   fullBloom(capacity),
			work:    addUsers(s.of(bloomMembers), "BF.MADD", "bloom"),
			measure: memory(bloomBytes(capacity), "× data"), goal: within(1.15), filters: true,
		},
		row{
			name:    "Memory of 20 bitmaps of 2,000 ids over 2³² bits",
			setup:   []load{sparseDays(20, 2000, span)},
			check:   []load{countDays},
			measure: memory(1<<20, "MiB"), goal: within(64), peerBytes: 24 * span / 8,
		},
	)
}
