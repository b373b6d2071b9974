package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

func tierRows(s scale) []row {
	return slices.Concat(warmMonth(s, 2, 0.30), warmMonth(s, 5, 0.50), warmMonth(s, 10, 0.75), coldYears(s), coldRestart(s))
}

// warmMonth leaves the days alone for long enough to be packed. The goal is for what the
// server counts. Resident memory, which includes the runtime's own, has a row beside it.
func warmMonth(s scale, percent int, share float64) []row {
	const days, quietAfter = 30, 12 * time.Second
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
			measure: resident, oneRound: true, allCores: true,
		},
		row{
			name: "MEMORY USAGE of " + name, check: []load{once("DBSIZE")},
			measure: usageOfDays(days, bits), goal: within(share), oneRound: true,
		},
		report,
	)
}

// usageOfDays is what the server says that the days hold, as a share of their length.
func usageOfDays(days, bits int) measure {
	return measure{quantity: size, unit: "× flat", take: func(s *server, _ *script) (got sample, err error) {
		err = s.withConn(func(conn *harness.Conn) error {
			for i := range days {
				reply, askErr := ask(conn, "MEMORY", "USAGE", dayName(i))
				used, parseErr := strconv.Atoi(reply.Text)
				if err := cmp.Or(askErr, parseErr); err != nil {
					return err
				}
				got.figure += float64(used) / float64(days*bits/8)
			}
			return nil
		})
		return got, err
	}}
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

const (
	twoYears = 730
	year     = 365
)

// twoColdYears is the row that stores the days.
func twoColdYears(s scale, name string) row {
	return row{
		name: name, measure: loadDays(twoYears, s.of(100*million)), allCores: true,
		ownArgs: []string{"--cold-after", "30d"}, ownLimit: max(s.of(1<<30), 128<<20),
	}
}

func coldYears(s scale) []row {
	first := twoColdYears(s, "Storing two years of 100 M users, 25 % full (9 GB), within 1 GiB")
	first.solo = true
	rolling := once(append(repeat(year, day, "BM.SERIES", year), "WINDOW", 30)...)
	today := load{ops: 100_000, conns: 8, depth: 64, racy: true, op: func(p *pen) { p.send("SETBIT", "today", p.IntN(s.of(100*million)), 1) }}
	return sharing(
		first,
		row{name: "A cold year's 30-day actives, against reading its files", work: rolling, measure: timesReading(year), goal: within(2), oneRound: true},
		row{
			name: "Pipelined SETBITs lost while days go cold", work: today,
			measure: measure{quantity: size, unit: "%", take: takeLossWhileFreezing}, goal: within(10), oneRound: true,
		},
	)
}

func coldRestart(s scale) []row {
	const data = "two years, cold within 1 GiB and in Redis's memory"
	first := twoColdYears(s, "Storing "+data)
	first.redisOnly = true
	rows := sharing(
		first,
		row{name: "BGSAVE of " + data, measure: measure{quantity: duration, take: takeBackgroundSave(twoYears)}, goal: atLeast(10), oneRound: true},
		row{
			name: "Restart with " + data, measure: measure{quantity: duration, take: takeRestart}, goal: atLeast(10), oneRound: true,
			check: []load{each(twoYears, func(p *pen) { p.send("BITCOUNT", day(p.index), p.IntN(1000), -1) })},
		},
	)
	rows[0].check, rows[1].check = []load{countDays(twoYears)}, []load{once("DBSIZE")}
	for i := range rows {
		rows[i].peerBytes = twoYears * s.of(100*million) / 7
	}
	return rows
}
