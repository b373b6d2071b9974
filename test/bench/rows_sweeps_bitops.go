package main

// These answer the questions over time by the quickest sequences of BITOPs that we know.
// One with more sources is cheaper than several, since each writes a whole new string.

func temporary(name string, n int) label { return label{prefix: name + ":", number: n} }

func (p *pen) bitOp(operator string, result label, sources ...label) label {
	p.send(repeat(len(sources), func(i int) label { return sources[i] }, "BITOP", operator, result)...)
	return result
}

func dayRange(from, to int) (keys []label) {
	for n := max(from, 0); n < min(to, yearDays); n++ {
		keys = append(keys, day(n))
	}
	return keys
}

// rollingByWindows is the sequence that most programs use.
func rollingByWindows(p *pen) {
	for n := range yearDays {
		p.send("BITCOUNT", p.bitOp("OR", temporary("window", 0), dayRange(n+1-rollingDays, n+1)...))
	}
}

// rollingByBlocks is Bitloom's own algorithm: a window is the end of one block of 30 days and
// the start of the next. Those unions are stored only every few days, to save writing.
func rollingByBlocks(p *pen) {
	const stride = 3
	var start []label
	var ends [rollingDays + 1][]label
	for n := range yearDays {
		place := n % rollingDays
		if place == 0 {
			start = nil
		}
		if start = append(start, day(n)); len(start) > stride {
			start = []label{p.bitOp("OR", temporary("start", 0), start...)}
		}
		p.send("BITCOUNT", p.bitOp("OR", temporary("window", 0), append(start, ends[place+1]...)...))
		for i := place; place == rollingDays-1 && i > 0; i-- {
			if ends[i] = append([]label{day(n - place + i)}, ends[i+1]...); len(ends[i]) > stride {
				ends[i] = []label{p.bitOp("OR", temporary("end", i), ends[i]...)}
			}
		}
	}
}

// lifecycleByBitOps counts each day's ids, those seen so far, and those retained.
func lifecycleByBitOps(p *pen) {
	seen := day(0)
	p.send("BITCOUNT", seen)
	for n := 1; n < yearDays; n++ {
		seen = p.bitOp("OR", temporary("seen", 0), seen, day(n))
		p.send("BITCOUNT", day(n))
		p.send("BITCOUNT", seen)
		p.send("BITCOUNT", p.bitOp("AND", temporary("retained", 0), day(n-1), day(n)))
	}
}

func lifecycleOf(counts []int) []int {
	wasActive, wasSeen := counts[0], counts[0]
	answer := []int{wasActive, 0, 0, 0}
	for counts = counts[1:]; len(counts) >= 3; counts = counts[3:] {
		active, seen, retained := counts[0], counts[1], counts[2]
		answer = append(answer, seen-wasSeen, retained, active-(seen-wasSeen)-retained, wasActive-retained)
		wasActive, wasSeen = active, seen
	}
	return answer
}

func cohortsByBitOps(p *pen) {
	week := func(n int) label { return temporary("week", n) }
	for n := range yearWeeks {
		p.bitOp("OR", week(n), dayRange(n*weekDays, (n+1)*weekDays)...)
	}
	cohort, seen := week(0), week(0)
	for n := range yearWeeks {
		if n > 0 {
			cohort = p.bitOp("DIFF", temporary("cohort", 0), week(n), seen)
			seen = p.bitOp("OR", temporary("seen", 0), seen, week(n))
		}
		p.send("BITCOUNT", cohort)
		for later := n + 1; later < yearWeeks; later++ {
			p.send("BITCOUNT", p.bitOp("AND", temporary("returned", 0), cohort, week(later)))
		}
	}
}

// funnelByBitOps keeps, for each day of the window and each middle step, the ids that started
// on that day and have got that far. One ANDOR moves such a set on by a day.
func funnelByBitOps(p *pen) {
	const last, unitedAtOnce = funnelSteps - 1, 8
	var reached [funnelSteps][]label
	reach := func(step int, ids label) {
		if reached[step] = append(reached[step], ids); len(reached[step]) == unitedAtOnce {
			reached[step] = []label{p.bitOp("OR", temporary("reached", step), reached[step]...)}
		}
	}
	chain := func(step, start int) label {
		if step == 0 {
			return stepDay(0, start)
		}
		return temporary("chain", start%(funnelWindow+unitedAtOnce)*funnelSteps+step)
	}
	for n := range funnelDays {
		finishing := []label{stepDay(last, n)}
		for start := max(0, n+1-funnelWindow); start <= n; start++ {
			for step := 1; step < last; step++ {
				sources := []label{chain(step-1, start), stepDay(step, n)}
				if start < n {
					sources = append(sources, chain(step, start))
				}
				p.bitOp("ANDOR", chain(step, start), sources...)
			}
			finishing = append(finishing, chain(last-1, start))
			for step := 0; step < last && n == min(start+funnelWindow, funnelDays)-1; step++ {
				reach(step, chain(step, start))
			}
		}
		reach(last, p.bitOp("ANDOR", chain(last, n), finishing...))
	}
	for step, parts := range reached {
		p.send("BITCOUNT", p.bitOp("OR", temporary("reached", step), parts...))
	}
}
