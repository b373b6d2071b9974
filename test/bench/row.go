package main

import (
	"math"
	"slices"
)

// A row is one line of the table.
type row struct {
	name    string
	setup   []load // played once on each fresh server, untimed
	work    load   // what is measured, with a new seed in each round
	check   []load // played last; the replies show the final state
	measure measure
	goal    goal

	allCores  bool // nothing is pinned; otherwise server and generator get a core each
	filters   bool // a peer needs RedisBloom
	peerBytes int  // memory that must be free, if it is unusually much
}

// A goal is a bound on a row's ratio, or on Bitloom's own figure.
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

const million = 1_000_000

func allRows(s scale) []row {
	return slices.Concat(pipelinedRows(s), unpipelinedRows(s), bitmapRows(s), hllRows(s), keyspaceRows(s), memoryRows(s))
}
