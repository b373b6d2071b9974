package main

// accessRows run ordinary commands as a user who is held to categories and patterns.
func accessRows(s scale) []row {
	const name, password = "app", "secret"
	users := s.of(200_000)
	restricted := job{speedup: 1, row: row{
		name: "SETBIT and GETBIT as a restricted user",
		setup: []load{signIns(users), once("ACL", "SETUSER", name, "on", ">"+password,
			"+@read", "+@write", "+@connection", "-@dangerous", "~cache:*", "%R~report:*", "~session:*:data", "~sign:*")},
		work: load{ops: s.of(200_000), login: []any{"AUTH", name, password}, op: func(p *pen) {
			p.signIn(p.own(users))
			p.send("GETBIT", signInKey(p.own(users)), p.IntN(31))
		}},
		check: []load{sampleSignIns(users)},
	}}
	return sharing(restricted.deep(), restricted.unpipelined(s))
}
