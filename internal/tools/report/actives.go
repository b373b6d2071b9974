package report

// countActives counts the distinct users of each day, week and month, and of the whole range.
func (c *counter) countActives() error {
	total, err := c.distinct([]Span{c.span})
	if err != nil {
		return err
	}
	wau, err := c.rolling(7)
	if err != nil {
		return err
	}
	mau, err := c.rolling(30)
	if err != nil {
		return err
	}
	for _, unit := range []Unit{Daily, Weekly, Monthly} {
		spans := unit.cut(c.span)
		active, err := c.distinct(spans)
		if err != nil {
			return err
		}
		for i, result := range c.results {
			periods := result.periods(unit)
			for at, s := range spans {
				first, last := s.First-c.span.First, s.Last-c.span.First
				*periods = append(*periods, period{
					Name: unit.name(s.First), Span: s, Days: c.keys.count(s),
					Complete: s == unit.around(s.First) && c.keys.coverage(s) == complete,
					Active:   figure{active[i][at], c.keys.coverage(s)}.value(), WAU: wau[i][last], MAU: mau[i][last],
				})
				p := &(*periods)[at]
				p.AverageDAU, p.Stickiness = averages(result.Days[first : last+1])
			}
		}
	}
	for i, result := range c.results {
		result.Users = total[i][0]
		result.AverageDAU, result.Stickiness = averages(result.Days)
	}
	return nil
}

// averages returns the means of the daily actives, and of each day's actives over its 30-day actives. Each leaves
// out the days on which it is not known, and is nil if that leaves none.
func averages(days []period) (dau, stickiness *float64) {
	var actives, ratios []float64
	for _, d := range days {
		if d.Complete {
			actives = append(actives, float64(*d.Active))
		}
		if d.MAU.coverage == complete && d.MAU.n > 0 {
			ratios = append(ratios, float64(*d.Active)/float64(d.MAU.n))
		}
	}
	return mean(actives), mean(ratios)
}

func mean(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	var sum float64
	for _, value := range values {
		sum += value
	}
	return new(sum / float64(len(values)))
}

// distinct counts the users of adjoining periods, for each result.
func (c *counter) distinct(periods []Span) ([][]int64, error) {
	if c.keys.estimated {
		return c.estimate(periods)
	}
	return c.series(Span{periods[0].First, periods[len(periods)-1].Last}, "BY", lengths(periods))
}

// rolling counts the users of the window that ends on each day, for each result.
func (c *counter) rolling(length Day) (figures [][]figure, err error) {
	var windows []Span
	for d := range c.span.days {
		windows = append(windows, Span{d - length + 1, d})
	}
	var series [][]int64
	if c.keys.estimated {
		series, err = c.estimate(windows)
	} else {
		series, err = c.series(Span{windows[0].First, c.span.Last}, "WINDOW", int(length))
	}
	if err != nil {
		return nil, err
	}
	for _, users := range series {
		users = users[len(users)-len(windows):]
		row := make([]figure, len(windows))
		for at, window := range windows {
			if c.keys.has[window.Last] {
				row[at] = figure{users[at], c.keys.coverage(window)}
			}
		}
		figures = append(figures, row)
	}
	return figures, nil
}

func (c *counter) series(s Span, option string, value any) (series [][]int64, err error) {
	replies, err := c.sweep("BM.SERIES", c.keys.all(s), option, value)
	for _, reply := range replies {
		series = append(series, integers(reply))
	}
	return series, err
}

// estimate merges the HyperLogLogs of each span.
func (c *counter) estimate(spans []Span) ([][]int64, error) {
	var lists [][]string
	for _, s := range spans {
		// Given a single key, PFCOUNT would write its result into the value.
		keys := c.keys.all(s)
		lists = append(lists, append(keys, keys[0]))
	}
	users, err := askEach(c.ctx, c.server, "PFCOUNT", lists)
	return [][]int64{users}, err
}
