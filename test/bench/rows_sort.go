package main

// sortRows give SORT its options, on a list of ids that name a weight and a hash each.
func sortRows(s scale) []row {
	const ids = 100
	fill := each(ids, func(p *pen) {
		id := p.index * 37 % ids
		p.send("RPUSH", "ids", id)
		p.send("ZADD", "ranking", p.IntN(million), user(id))
		p.send("SET", label{prefix: "weight:", number: id}, p.IntN(million))
		p.send("HSET", label{prefix: "profile:", number: id}, "name", user(id))
	})
	ops := s.of(4000)
	return sharing(
		again("SORT of 100 BY a string, GET a field", ops, "SORT", "ids", "BY", "weight:*", "GET", "profile:*->name").after(fill),
		again("SORT of 100 with STORE", ops, "SORT", "ids", "STORE", "result").checkedBy("LRANGE", "result", 0, -1),
		again("SORT of a sorted set of 100, ALPHA", ops, "SORT", "ranking", "ALPHA"),
		again("SORT BY nosort, first 10", s.of(50_000), "SORT", "ranking", "BY", "nosort", "LIMIT", 0, 10),
	)
}
