package main

import (
	"math"
	"slices"
	"time"
)

// A row is one line of the table.
type row struct {
	name    string
	setup   []load        // played once on each fresh server, untimed
	more    []load        // setup to add to that of the rows before, when they share servers
	rest    time.Duration // for which the servers are left alone after the setup
	work    load          // what is measured, with a new seed in each round
	check   []load        // played last; the replies show the final state
	measure measure
	goal    goal

	heading  string // of its table
	leader   string // the name of the row whose servers it shares, if any
	oneRound bool   // it is too slow to repeat
	close    bool   // the servers differ by less than their rounds do

	args      []string // more flags for every server
	ownArgs   []string // more for Bitloom alone
	ownLimit  int      // the memory of a cgroup that Bitloom alone runs in, if any
	allCores  bool     // nothing is pinned; otherwise server and generator get a core each
	filters   bool     // a peer needs RedisBloom
	solo      bool     // no peer could hold the data
	redisOnly bool     // other peers would take too long, or too much memory
	rival     string   // if set, Bitloom is compared with what the measure does under this name, and with no peer
	variant   []string // if set, Bitloom with these flags is compared with Bitloom without them, and with no peer
	peerBytes int      // memory that must be free, if it is unusually much
}

// sharing makes rows run in turn on one set of servers, which are started and
// set up as the first row says. Each row can still be run without the others.
func sharing(rows ...row) []row {
	first, setup := rows[0], rows[0].setup
	for i := range rows {
		r := &rows[i]
		setup = slices.Concat(setup, r.more)
		r.leader, r.setup, r.args = first.name, setup, first.args
		r.allCores, r.filters, r.solo, r.redisOnly = first.allCores, first.filters, first.solo, first.redisOnly
		r.ownArgs, r.ownLimit = first.ownArgs, first.ownLimit
	}
	return rows
}

// byServers splits rows into the runs that share their servers.
func byServers(rows []row) (runs [][]row) {
	for i, r := range rows {
		if i == 0 || r.leader == "" || r.leader != rows[i-1].leader {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	return runs
}

// A goal is a bound on a row's ratio, or on Bitloom's own figure. The zero value is no goal.
type goal struct {
	bound    float64
	ceiling  bool
	absolute bool
}

func atLeast(ratio float64) goal { return goal{bound: ratio} }
func atMost(ratio float64) goal  { return goal{bound: ratio, ceiling: true} }
func within(figure float64) goal { return goal{bound: figure, ceiling: true, absolute: true} }

func (g goal) metBy(figure, ratio float64) bool {
	value := ratio
	if g.absolute {
		value = figure
	}
	if g.ceiling {
		return value <= g.bound
	}
	return value >= g.bound
}

// A scale shrinks or grows the sizes that the rows' names give.
type scale float64

func (s scale) of(n int) int { return max(1, int(math.Round(float64(n)*float64(s)))) }

// bits is of for the length of a bitmap, which has a limit.
func (s scale) bits(n int) int { return min(s.of(n), 1<<32) }

const (
	million = 1_000_000
	billion = 1000 * million
)

func allRows(s scale) []row {
	return slices.Concat(
		under("Mixed traffic", mixedRows(s)),
		under("Pipelined commands", pipelinedRows(s)),
		under("Without pipelining", unpipelinedRows(s)),
		under("With the append-only log", loggedRows(s)),
		under("Driven by redis-benchmark", redisBenchmarkRows(s)),
		under("Bitmap reports", bitmapRows(s)),
		under("Warm and cold bitmaps", tierRows(s)),
		under("Segments", segmentRows(s)),
		under("Questions over time", sweepRows(s)),
		under("Ten times the size", tenfoldRows(s)),
		under("HyperLogLogs", hllRows(s)),
		under("Count-Min and Top-K", sketchRows(s)),
		under("T-digests", tdigestRows(s)),
		under("Other commands", keyspaceRows(s)),
		under("Hashes and sets", collectionRows(s)),
		under("Lists", listRows(s)),
		under("Sorted sets", zsetRows(s)),
		under("Streams", streamRows(s)),
		under("Places", geoRows(s)),
		under("Access control", accessRows(s)),
		under("Rarer commands", rareRows(s)),
		under("Scripts", scriptRows(s)),
		under("Id dictionaries", idRows(s)),
		under("Bloom filters with a window", windowRows(s)),
		under("Import", importRows(s)),
		under("Memory", memoryRows(s)),
		under("Snapshots", snapshotRows(s)),
		under("Replication", replicationRows(s)),
		under("Cluster mode", slices.Concat(clusterRows(s), acrossRows(s))),
		under("Moving slots", reshardRows(s)),
	)
}

func under(heading string, rows []row) []row {
	for i := range rows {
		rows[i].heading = heading
	}
	return rows
}
