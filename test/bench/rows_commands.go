package main

import (
	"fmt"
	"slices"
)

// A job is one of the main commands, with its data, to be run at several depths.
type job struct {
	row
	speedup float64 // the goal when deeply pipelined
	steady  bool    // the work does not change the size of the data
}

// as returns the job's row for one way of sending it.
func (j job) as(manner string, conns, depth int, g goal) row {
	r := j.row
	r.name += ", " + manner
	r.work.conns, r.work.depth = conns, depth
	r.work.racy = r.work.racy && conns > 1
	r.measure, r.goal, r.close = throughput(1), g, depth == 1 && conns == 32
	return r
}

func (j job) deep() row { return j.as("depth 64", 32, 64, atLeast(j.speedup)) }

func (j job) unpipelined(s scale) row {
	r := j.as("no pipelining, 32 conn.", 32, 1, atLeast(1))
	r.work.ops = max(s.of(60_000), 64)
	return r
}

func mainJobs(s scale) []job {
	bfAdd, bfExists := bloomJobs(s, usualBloom, 10*million, 0.01)
	cfAdd, cfExists := cuckooJobs(s)
	return []job{setBit(s), getBit(s), signInJob(s), pfAdd(s), bfAdd, bfExists, cfAdd, cfExists}
}

func pipelinedRows(s scale) []row {
	var rows []row
	for _, j := range mainJobs(s) {
		deep := j.deep()
		j.work.ops = (j.work.ops + 2) / 3 // the other two manners are slower
		transaction := j.as("MULTI of 50,000", 1, s.of(50_000), atLeast(1.5))
		transaction.work.multi = true
		manners := []row{deep, j.as("depth 16", 32, 16, atLeast(1.5)), transaction}
		if j.steady {
			manners = sharing(manners...)
		}
		rows = append(rows, manners...)
	}
	largeAdd, largeExists := bloomJobs(s, "100 M items", 100*million, 0.01)
	strictAdd, strictExists := bloomJobs(s, strictBloom, 20*million, 0.001)
	return slices.Concat(rows,
		[]row{setBitOfNewBitmap(s).deep(), largeAdd.deep(), largeExists.deep(), strictAdd.deep(), strictExists.deep()},
		bloomBatchRows(s, usualBloom, 10*million, 0.01),
		bloomBatchRows(s, strictBloom, 20*million, 0.001),
	)
}

func unpipelinedRows(s scale) []row {
	var rows []row
	for _, c := range []struct{ conns, ops int }{{1, 5000}, {32, 60_000}, {1000, 100_000}} {
		r := setBit(s).as(fmt.Sprintf("no pipelining, %d conn.", c.conns), c.conns, 1, atLeast(1))
		r.work.ops = max(s.of(c.ops), 2*c.conns)
		tail := r
		tail.name, tail.measure = r.name+", p99", tailLatency
		rows = append(rows, sharing(r, tail)...)
	}
	return rows
}

func setBit(s scale) job { return setBitOver(s, "100 M", s.of(100*million)) }

func setBitOver(s scale, size string, bits int) job {
	return job{speedup: 2, row: row{
		name:  "SETBIT over " + size + " bits",
		setup: []load{denseDays(1, bits)},
		work:  load{ops: s.of(600_000), op: func(p *pen) { p.send("SETBIT", day(0), p.own(bits), 1) }},
		check: []load{once("BITCOUNT", day(0)), once("GET", day(0))},
	}}
}

func getBit(s scale) job {
	bits := s.of(100 * million)
	j := setBit(s)
	j.name = "GETBIT over 100 M bits"
	j.work.op = func(p *pen) { p.send("GETBIT", day(0), p.IntN(bits)) }
	return j
}

func setBitOfNewBitmap(s scale) job {
	bits := s.of(100 * million)
	j := setBit(s)
	j.name, j.setup = "SETBIT over 100 M bits, from empty to 1 %", nil
	j.work.ops = s.of(million)
	j.work.op = func(p *pen) { p.send("SETBIT", day(p.seed), p.own(bits), 1) }
	return j
}

func signInJob(s scale) job {
	users := s.of(2 * million)
	return job{speedup: 2, steady: true, row: row{
		name:  "SETBIT over 2 M sign-in keys",
		setup: []load{signIns(users)},
		work:  load{ops: s.of(500_000), op: func(p *pen) { p.signIn(p.own(users)) }},
		check: []load{once("DBSIZE"), sampleSignIns(users)},
	}}
}

func pfAdd(s scale) job {
	return job{speedup: 2, row: row{
		name:  "PFADD",
		setup: []load{densePages(1)},
		work:  load{ops: s.of(600_000), racy: true, op: func(p *pen) { p.send("PFADD", page(0), p.stranger(0)) }},
		check: []load{once("PFCOUNT", page(0))},
	}}
}

// bloomMembers is how many real items a Bloom filter gets on top of its noise.
const bloomMembers = 500_000

const usualBloom, strictBloom = "10 M items", "20 M items at 0.1 %"

func bloomJobs(s scale, contents string, capacity int, errorRate float64) (add, exists job) {
	members := s.of(bloomMembers)
	add, exists = filterJobs("BF", "bloom", contents, members, s.of(300_000))
	add.speedup, exists.speedup = 3, 3
	add.work.racy = true // whether an item is a false positive depends on those before it
	add.setup = fullBloom(s.of(capacity), errorRate)
	exists.setup = append(slices.Clip(add.setup), addUsers(members, "BF.MADD", "bloom"))
	return add, exists
}

func cuckooJobs(s scale) (add, exists job) {
	members := s.of(3 * million)
	add, exists = filterJobs("CF", "cuckoo", "3 M items in room for 10 M", members, s.of(500_000))
	add.speedup, exists.speedup = 2, 2
	add.setup = []load{once("CF.RESERVE", "cuckoo", s.of(10*million)), addUsers(members, "CF.INSERT", "cuckoo", "ITEMS")}
	exists.setup = add.setup
	return add, exists
}

// filterJobs add new items, and look up items of which half are members.
func filterJobs(family, key, contents string, members, ops int) (add, exists job) {
	addCommand, existsCommand := family+".ADD", family+".EXISTS"
	lookUp := func(p *pen) { p.send(existsCommand, key, user(p.IntN(2*members))) }
	add.row = row{
		name:    addCommand + ", " + contents,
		work:    load{ops: ops, op: func(p *pen) { p.send(addCommand, key, p.stranger(0)) }},
		check:   []load{each(50_000, lookUp)}, // the false positives show which bits were set
		filters: true,
	}
	exists.row = row{name: existsCommand + ", " + contents, work: load{ops: ops, op: lookUp}, filters: true}
	exists.steady = true
	return add, exists
}

func bloomBatchRows(s scale, contents string, capacity int, errorRate float64) []row {
	add, exists := bloomJobs(s, contents, capacity, errorRate)
	return []row{
		thousandAtOnce(add, "BF.MADD", contents, (*pen).stranger),
		thousandAtOnce(exists, "BF.MEXISTS", contents, func(p *pen, _ int) label { return user(p.IntN(2 * s.of(bloomMembers))) }),
	}
}

// thousandAtOnce is a Bloom job with 1,000 items in each command.
func thousandAtOnce(j job, command, contents string, item func(*pen, int) label) row {
	const items = 1000
	r := j.as("", 4, 1, atLeast(j.speedup))
	r.name, r.measure = command+" of 1,000, "+contents+" (items a second)", throughput(items)
	r.work.ops = max(6*r.work.ops/items, 4)
	r.work.op = func(p *pen) {
		p.send(repeat(items, func(i int) label { return item(p, i) }, command, "bloom")...)
	}
	return r
}
