package main

// idRows have no peer, since only Bitloom has the commands.
func idRows(s scale) []row {
	const batch = 1000
	users := s.of(10 * million)
	ask := func(command string, arg func(*pen) label) load {
		return load{ops: s.of(2000), depth: 8, op: func(p *pen) {
			p.send(repeat(batch, func(int) label { return arg(p) }, command, "users")...)
		}}
	}
	return sharing(
		row{
			name:    "Memory per id of a dictionary of 10 M ids of 12 bytes",
			setup:   []load{addUsers(users, "ID.ASSIGN", "users")},
			check:   []load{once("ID.CARD", "users")},
			measure: memory(users, "B"), solo: true,
		},
		row{
			name:    "ID.OFFSETS among 10 M ids, 1,000 at once (ids a second)",
			work:    ask("ID.OFFSETS", func(p *pen) label { return user(p.IntN(users)) }),
			measure: throughput(batch),
		},
		row{
			name:    "ID.ASSIGN of new ids after 10 M, 1,000 at once (ids a second)",
			work:    ask("ID.ASSIGN", func(p *pen) label { return p.stranger(0) }),
			measure: throughput(batch),
		},
	)
}
