package main

import (
	"fmt"
	"slices"
	"time"
)

func tierRows(s scale) []row {
	return slices.Concat(warmMonth(s, 2, 0.30), warmMonth(s, 5, 0.50), warmMonth(s, 10, 0.75))
}

// warmMonth leaves the days alone for long enough to be packed. Resident memory is more than
// the bitmaps' own share of their length, by as much as for dense ones.
func warmMonth(s scale, percent int, share float64) []row {
	const days, quietAfter, overhead = 30, 11 * time.Second, 1.15
	bits, name := s.of(100*million), fmt.Sprintf("30 warm days at %d %%", percent)
	resident := memory(days*bits/8, "× flat")
	resident.alone = false
	report := combineThenCount(name, "OR", days, bits, 9, atLeast(2))
	report.oneRound = true
	return sharing(
		row{
			name:  "Memory of " + name,
			setup: []load{percentDays(days, percent, bits)}, rest: time.Duration(s.of(int(quietAfter))),
			check:   []load{countDays(days)},
			measure: resident, goal: within(overhead * share), oneRound: true, allCores: true,
		},
		report,
	)
}

// percentDays makes bitmaps with exactly that share of their bits set, at random.
func percentDays(days, percent, bits int) load {
	return load{ops: days, op: func(p *pen) {
		bitmap := make([]byte, bits/8+1)
		for left := bits * percent / 100; left > 0; {
			if id := p.IntN(bits); bitmap[id/8]>>(id%8)&1 == 0 {
				bitmap[id/8] |= 1 << (id % 8)
				left--
			}
		}
		p.send("SET", day(p.index), bitmap)
	}}
}
