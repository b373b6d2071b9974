package main

import (
	"slices"
	"strconv"
	"time"
)

// loggedRows repeat the main rows with the append-only log on.
func loggedRows(s scale) []row {
	var rows []row
	for _, j := range mainJobs(s) {
		rows = append(rows, j.deep().logged())
	}
	for _, r := range unpipelinedRows(s) {
		rows = append(rows, r.logged())
	}
	return rows
}

// logged turns the log on. Rewrites are off, since one server's would run on into the next server's turn.
func (r row) logged() row {
	r.name += ", everysec"
	r.args = []string{"--appendonly", "yes", "--appendfsync", "everysec", "--auto-aof-rewrite-percentage", "0"}
	return r
}

func snapshotRows(s scale) []row {
	return slices.Concat(monthSnapshotRows(s), sparseSnapshotRows(s, 200), sparseSnapshotRows(s, 2000))
}

func monthSnapshotRows(s scale) []row {
	const data, days = "10 M sign-in keys and 30 dense bitmaps", 30
	users, bits := s.of(10*million), s.of(100*million)
	readBack := each(10_000, func(p *pen) {
		p.send("DBSIZE")
		p.send("GET", signInKey(p.IntN(users)))
		if p.index < days {
			p.send("BITCOUNT", day(p.index))
		}
	})
	rows := saveAndLoad(data, atLeast(2), readBack, signIns(users), denseDays(days, bits))

	// A longer save gets more of these writes, so only the number of keys can be compared.
	writes := load{ops: 6400, conns: 8, depth: 8, pause: time.Millisecond, op: func(p *pen) {
		p.signIn(p.IntN(users))
		p.send("SETBIT", day(p.IntN(days)), p.IntN(bits), 1)
	}}
	check := []load{once("DBSIZE")}
	rows = append(rows,
		row{name: "Extra memory during BGSAVE of " + data, work: writes, check: check, measure: memoryWhileSaving, goal: atMost(1)},
		row{name: "Worst latency during BGSAVE of " + data, work: writes, check: check, measure: stallWhileSaving, goal: atLeast(1)},
	)
	for i := range rows {
		rows[i].oneRound = true
	}
	return sharing(rows...)
}

func sparseSnapshotRows(s scale, ids int) []row {
	const bitmaps = 1000
	data := "1,000 bitmaps of " + strconv.Itoa(ids) + " ids over 2³² bits (Bitloom only: a peer needs 500 GiB)"
	rows := saveAndLoad(data, goal{}, countDays(bitmaps), sparseDays(bitmaps, s.of(ids), s.bits(1<<32)))
	rows[0].solo = true
	return sharing(rows...)
}

// saveAndLoad returns rows to be shared. A loaded server must reply to readBack as the saved one does.
func saveAndLoad(data string, speed goal, readBack load, setup ...load) []row {
	return []row{
		{name: "SAVE of " + data, setup: setup, work: once("SAVE"), measure: latency, goal: speed, allCores: true},
		{name: "Loading " + data, work: readBack, measure: loadTime, goal: speed},
		{name: "File of " + data, check: []load{once("DBSIZE")}, measure: snapshotSize},
	}
}
