package main

import "slices"

func collectionRows(s scale) []row {
	const many, one = "over 200,000 keys of 8", "on one key of 1 M"
	keys, members, ops := s.of(200_000), s.of(million), s.of(200_000)
	smallHashes, largeHash := shelf{keys, 8, true}, shelf{1, members, true}
	smallSets, largeSet := shelf{keys, 8, false}, shelf{1, members, false}

	readSmall := everyday("HGETALL "+many+" fields", ops/2+1, func(p *pen) { p.send("HGETALL", page(p.IntN(keys))) })
	readSmall.work.racy, readSmall.check = true, []load{inAnyOrder(each(1000, readSmall.work.op))}
	intersect := largeReply("SINTER of sets of 1 M and 500,000 members", "SINTER", page(0), "others")
	intersect.more = []load{each(members/2+1, func(p *pen) { p.send("SADD", "others", user(4*p.index)) })}
	return slices.Concat(
		smallHashes.rows(many+" fields", ops, readSmall),
		largeHash.rows(one+" fields", ops, largeReply("HGETALL of 1 M fields", "HGETALL", page(0))),
		smallSets.rows(many+" members", ops),
		largeSet.rows(one+" members", ops, intersect),
	)
}

// A shelf is so many hashes or sets, each with so many members to begin with.
type shelf struct {
	keys, members int
	hash          bool
}

// rows look members up, do the other reads, and last add members.
func (s shelf) rows(where string, ops int, reads ...row) []row {
	lookUp := everyday(s.reader()+" "+where, ops, s.lookUp)
	lookUp.setup = []load{s.fill()}
	add := everyday(s.writer()+" "+where, ops, func(p *pen) {
		key, member := s.draw(p)
		s.add(p, key, member, 1)
	})
	add.check = []load{each(10_000, s.lookUp)}
	return sharing(slices.Concat([]row{lookUp}, reads, []row{add})...)
}

func (s shelf) reader() string {
	if s.hash {
		return "HGET"
	}
	return "SISMEMBER"
}

func (s shelf) writer() string {
	if s.hash {
		return "HSET"
	}
	return "SADD"
}

// draw picks a key, and a member that has an even chance of being in it at first.
func (s shelf) draw(p *pen) (key, member int) {
	n := p.own(2 * s.keys * s.members)
	return n % s.keys, n / s.keys
}

func (s shelf) lookUp(p *pen) {
	key, member := s.draw(p)
	p.send(s.reader(), page(key), user(member))
}

// add sends one command for n members from first on.
func (s shelf) add(p *pen, key, first, n int) {
	args := []any{s.writer(), page(key)}
	for i := range n {
		args = append(args, user(first+i))
		if s.hash {
			args = append(args, p.IntN(billion))
		}
	}
	p.send(args...)
}

func (s shelf) fill() load {
	const atOnce = 1000
	return each(s.keys, func(p *pen) {
		for first := 0; first < s.members; first += atOnce {
			s.add(p, p.index, first, min(atOnce, s.members-first))
		}
	})
}

// largeReply times one command whose reply comes in the server's own order.
func largeReply(name string, command ...any) row {
	work := once(command...)
	work.racy = true
	return row{name: name, work: work, check: []load{inAnyOrder(once(command...))}, measure: latency, goal: atLeast(1)}
}

func inAnyOrder(l load) load {
	l.unordered = true
	return l
}
