package report

import "slices"

// maxFrequencyDays is how many of the range's last days the frequency covers.
const maxFrequencyDays = 366

// countLifecycle compares each period with the one before it. If that one lacks a day, some who stayed would seem
// to be new or to have come back, so nothing is said. If this one lacks a day, some would seem to be dormant.
func (c *counter) countLifecycle() error {
	start := c.by.around(c.by.around(c.span.First).First - 1).First
	spans := c.by.cut(Span{start, c.span.Last})
	keys, by := c.withHistory(spans)
	replies, err := c.sweep("BM.LIFECYCLE", keys, "BY", by)
	if err != nil {
		return err
	}
	for i, result := range c.results {
		periods := *result.periods(c.by)
		for at := range periods {
			p, previous, n := &periods[at], spans[at], integers(replies[i][at+2])
			p.lifecycle = &lifecycle{}
			comparable := c.keys.coverage(previous) == complete || previous.Last < c.keys.data.First
			if !comparable || p.First != previous.Last+1 {
				continue
			}
			known := p.active().coverage
			p.New, p.Retained, p.Resurrected = figure{n[0], known}, figure{n[1], known}, figure{n[2], known}
			if p.Complete {
				p.Dormant = figure{n[3], complete}
			}
		}
	}
	return nil
}

// countCohorts follows the cohort of each whole period, past the end of the range if the data goes on.
func (c *counter) countCohorts() error {
	if c.skipCohorts {
		return nil
	}
	whole := c.by.widen(c.span)
	cohorts := len(c.by.cut(whole))
	spans := c.by.cut(c.by.widen(Span{whole.First, max(whole.Last, c.keys.data.Last)}))
	follow := min(c.view.Follow, len(spans))
	spans = spans[:min(len(spans), cohorts+follow)]
	followed := Span{whole.First, spans[len(spans)-1].Last}

	var replies [][]any
	var err error
	if c.cohortKeys == nil {
		keys, by := c.withHistory(spans)
		replies, err = c.sweep("BM.COHORTS", keys, "BY", by, "FOLLOW", follow)
	} else {
		replies, err = c.sweep("BM.COHORTS", c.keys.all(followed), "FROM", c.cohortKeys.list(followed, whole.Last), "BY", lengths(spans), "FOLLOW", follow)
	}
	if err != nil {
		return err
	}
	for i, result := range c.results {
		rows := replies[i][len(replies[i])-len(spans):]
		for at, s := range spans[:cohorts] {
			result.Cohorts = append(result.Cohorts, c.cohort(s, spans[at+1:], integers(rows[at])))
		}
		result.Retention = overall(result.Cohorts)
	}
	return nil
}

// cohort reads a row of BM.COHORTS.
func (c *counter) cohort(s Span, later []Span, row []int64) cohort {
	size := figure{row[0], c.keys.coverage(s)}
	if c.cohortKeys != nil {
		size.coverage = c.cohortKeys.coverage(s)
	} else if c.keys.coverage(c.by.around(s.First-1)) != complete {
		// Where the data begins or resumes, old users are seen for the first time too.
		size.coverage = min(size.coverage, partial)
	}
	co := cohort{Name: c.by.name(s.First), Span: s, Complete: size.coverage == complete, Users: size.value(), Returned: []figure{}}
	for at, returned := range row[1:] {
		if co.Users != nil && later[at].First <= c.keys.data.Last {
			co.Returned = append(co.Returned, figure{returned, c.keys.coverage(later[at])})
		}
	}
	return co
}

// overall adds up what is exactly known of the complete cohorts.
func overall(cohorts []cohort) (shares []share) {
	for _, co := range cohorts {
		for later, returned := range co.Returned {
			if later == len(shares) {
				shares = append(shares, share{})
			}
			if co.Complete && returned.coverage == complete {
				shares[later].Part += returned.n
				shares[later].Whole += *co.Users
			}
		}
	}
	return shares
}

// funnelSpan is the days on which a step may be taken. Those who begin within the range may finish after it.
func (c *counter) funnelSpan(step int) Span {
	if step == 0 {
		return c.span
	}
	return Span{c.span.First, max(c.span.Last, min(c.span.Last+Day(c.view.Window)-1, c.keys.data.Last))}
}

func (c *counter) countFunnel() error {
	if c.steps == nil {
		return nil
	}
	var keys []string
	for at, step := range c.steps {
		keys = append(keys, step.list(c.funnelSpan(1), c.funnelSpan(at).Last)...)
	}
	replies, err := c.sweep("BM.FUNNEL", len(c.steps), keys, "WINDOW", c.view.Window)
	if err != nil {
		return err
	}
	for i, result := range c.results {
		for at, users := range integers(replies[i]) {
			s := c.funnelSpan(at)
			result.Funnel = append(result.Funnel, step{c.view.steps()[at], users, s.length() - c.steps[at].count(s)})
		}
	}
	return nil
}

func frequencySpan(s Span) Span { return s.within(Span{s.Last + 1 - maxFrequencyDays, s.Last}) }

func (c *counter) countFrequency() error {
	if c.keys.estimated {
		return nil
	}
	var keys []string
	for d := range frequencySpan(c.span).days {
		if c.keys.has[d] {
			keys = append(keys, c.keys.name(d))
		}
	}
	days := len(keys)
	if days == 0 {
		return nil
	}
	// BM.FREQUENCY has no filter. Naming the filter once for each day lifts its active users above all others.
	if c.view.Filter != "" {
		keys = append(keys, slices.Repeat([]string{c.view.Filter}, days)...)
	}
	users, err := c.ask(appendKeys([]any{"BM.FREQUENCY"}, keys)...).Int64Slice()
	if err == nil {
		c.results[0].Frequency = users[len(users)-days:]
	}
	return err
}
