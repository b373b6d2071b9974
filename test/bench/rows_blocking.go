package main

const blockingConns = 32

func blockingRows(s scale) []row {
	pushLeft := func(p *pen, key label) { p.send("LPUSH", key, "job") }
	workers := pool(s)
	return []row{
		handOver(s),
		relay(s, "BRPOP of two keys woken by LPUSH", pushLeft, func(p *pen, key label) { p.send("BRPOP", "urgent", key, 60) }),
		relay(s, "BLMOVE woken by LPUSH", pushLeft, func(p *pen, key label) { p.send("BLMOVE", key, "active", "RIGHT", "LEFT", 60) }),
		relay(s, "BZPOPMIN woken by ZADD", func(p *pen, key label) { p.send("ZADD", key, p.index, "job") },
			func(p *pen, key label) { p.send("BZPOPMIN", key, 60) }),
		workers.oneAtATime(),
		workers.as("depth 16", blockingConns, 16, atLeast(1)),
	}
}

// waitingJob is work whose replies depend on who blocks first. Each connection makes so many operations.
func waitingJob(name string, opsEach int, op func(*pen)) job {
	return job{row: row{name: name, work: load{ops: blockingConns * opsEach, racy: true, op: op}, check: []load{once("DBSIZE")}}}
}

func (j job) oneAtATime() row { return j.as("no pipelining, 32 conn.", blockingConns, 1, atLeast(1)) }

// handOver has pairs of connections pass a job and its result back and forth.
func handOver(s scale) row {
	return waitingJob("BLPOP woken by RPUSH", s.of(2000), func(p *pen) {
		if p.conn%2 == 0 {
			p.send("BLPOP", page(p.conn), 0)
			p.send("RPUSH", page(p.conn+1), "done")
		} else {
			p.send("RPUSH", page(p.conn-1), "job")
			p.send("BLPOP", page(p.conn), 0)
		}
	}).oneAtATime()
}

// relay is handOver with a round trip for each command, and with timeouts.
func relay(s scale, name string, push, pop func(*pen, label)) row {
	return waitingJob(name, 2*s.of(1000), func(p *pen) {
		if turn := p.index / p.conns; turn%2 == p.conn%2 {
			pop(p, page(p.conn))
		} else {
			push(p, page(p.conn^1))
		}
	}).oneAtATime()
}

// pool has a quarter of the connections feed one queue, and the others work it off.
func pool(s scale) job {
	return waitingJob("BRPOP by 24 workers on one queue", s.of(4000), func(p *pen) {
		if p.conn%4 == 0 {
			p.send("LPUSH", "jobs", user(1), user(2), user(3))
		} else {
			p.send("BRPOP", "jobs", 60)
		}
	})
}
