package report

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/tools/report/chart"
)

const (
	maxTicks = 8
	// maxLines is how many segments a chart shows. Each has a color in page.css.
	maxLines = 6
)

func (f figure) point() chart.Point {
	if f.coverage == missing {
		return chart.Point{}
	}
	return chart.Point{Value: float64(f.n), Text: f.String(), Partial: f.coverage == partial}
}

func ratePoint(rate float64) chart.Point { return chart.Point{Value: 100 * rate, Text: percent(rate)} }

func seriesOf[T any](name, color string, items []T, point func(T) chart.Point) chart.Series {
	series := chart.Series{Name: name, Color: color}
	for _, item := range items {
		series.Points = append(series.Points, point(item))
	}
	return series
}

func activePoint(p period) chart.Point { return p.active().point() }

func segmentColor(rank int) string { return fmt.Sprint("c", rank+1) }

// slots makes a time axis.
func slots(unit Unit, periods []period) []chart.Slot {
	all := make([]chart.Slot, len(periods))
	for at, p := range periods {
		all[at] = chart.Slot{Name: unit.label(p.First), Missing: p.Days == 0}
		if whole := unit.around(p.First).length(); p.Days > 0 && p.Days < whole {
			all[at].Name += fmt.Sprintf(" (%d of %d days)", p.Days, whole)
		}
	}
	// Label every period, or every few, or the starts of months, quarters or years: the first that fits.
	var rules []func(at int, p period) string
	for _, every := range map[Unit][]int{Daily: {1, 2, 7, 14}, Weekly: {1, 2}}[unit] {
		rules = append(rules, func(at int, p period) string {
			if at%every != 0 {
				return ""
			}
			return unit.around(p.First).First.time().Format("Jan 2")
		})
	}
	for _, months := range []int{1, 2, 3, 6, 12, 24} {
		rules = append(rules, func(_ int, p period) string {
			start := Monthly.around(p.Last).First
			date := start.time()
			if start < unit.around(p.First).First || (12*date.Year()+int(date.Month()-time.January))%months != 0 {
				return ""
			}
			if months >= 12 {
				return date.Format("2006")
			}
			return date.Format("Jan ’06")
		})
	}
	for _, rule := range rules {
		ticks := 0
		for at, p := range periods {
			if all[at].Tick = rule(at, p); all[at].Tick != "" {
				ticks++
			}
		}
		if ticks <= maxTicks {
			break
		}
	}
	return all
}

// numbered makes an axis of n slots, labelled at even distances.
func numbered(n int, name func(n int) string, tickPrefix string) (all []chart.Slot) {
	every := (n + 2*maxTicks - 1) / (2 * maxTicks)
	for at := range n {
		all = append(all, chart.Slot{Name: name(at + 1)})
		if at%every == 0 {
			all[at].Tick = tickPrefix + strconv.Itoa(at+1)
		}
	}
	return all
}

func (s sheet) RollingChart() *chart.Chart {
	return chart.Lines(slots(Daily, s.Days), "",
		seriesOf("30 days", "mau", s.Days, func(p period) chart.Point { return p.MAU.point() }),
		seriesOf("7 days", "wau", s.Days, func(p period) chart.Point { return p.WAU.point() }),
		seriesOf("Daily", "main", s.Days, activePoint))
}

func (s sheet) PeriodChart() *chart.Chart {
	periods := *s.periods(s.By)
	return chart.Bars(slots(s.By, periods), seriesOf("Active", "main", periods, activePoint))
}

// StickinessChart is nil if it would say no more than the headline.
func (s sheet) StickinessChart() *chart.Chart {
	periods, known := *s.periods(s.By), 0
	series := seriesOf("Stickiness", "main", periods, func(p period) chart.Point {
		if p.Stickiness == nil {
			return chart.Point{}
		}
		known++
		point := ratePoint(*p.Stickiness)
		point.Partial = !p.Complete
		return point
	})
	if known < 2 {
		return nil
	}
	return chart.Lines(slots(s.By, periods), "%", series)
}

func (s sheet) LifecycleChart() *chart.Chart {
	periods, hasUnknown := *s.periods(s.By), false
	series := []chart.Series{
		seriesOf("Retained", "main", periods, func(p period) chart.Point { return p.Retained.point() }),
		seriesOf("Resurrected", "resurrected", periods, func(p period) chart.Point { return p.Resurrected.point() }),
		seriesOf("New", "new", periods, func(p period) chart.Point { return p.New.point() }),
		seriesOf("Dormant", "dormant", periods, func(p period) chart.Point {
			point := p.Dormant.point()
			point.Value = -point.Value
			return point
		}),
	}
	unknown := seriesOf("Active, kind unknown", "unknown", periods, func(p period) chart.Point {
		if p.New.coverage != missing || p.Active == nil {
			return chart.Point{}
		}
		hasUnknown = true
		return activePoint(p)
	})
	if hasUnknown {
		series = append(series, unknown)
	}
	return chart.Bars(slots(s.By, periods), series...)
}

func (s sheet) SplitChart() *chart.Chart {
	var series []chart.Series
	for rank, segment := range s.Segments[:min(len(s.Segments), maxLines)] {
		series = append(series, seriesOf(s.shortName(segment), segmentColor(rank), *segment.periods(s.By), activePoint))
	}
	return chart.Lines(slots(s.By, *s.Segments[0].periods(s.By)), "", series...)
}

// RetentionChart is nil if no cohort has been followed.
func (s sheet) RetentionChart() *chart.Chart {
	if len(s.Retention) == 0 {
		return nil
	}
	curve := func(name, color string, c *counts) chart.Series {
		shares := make([]share, len(s.Retention))
		copy(shares, c.Retention)
		return seriesOf(name, color, shares, func(s share) chart.Point {
			if s.Whole == 0 {
				return chart.Point{}
			}
			return ratePoint(s.rate())
		})
	}
	series := []chart.Series{curve("All users", "main", s.counts)}
	for rank, segment := range s.Segments[:min(len(s.Segments), maxLines)] {
		if segment.Retention != nil {
			series[0].Color = "all"
			series = append(series, curve(s.shortName(segment), segmentColor(rank), segment))
		}
	}
	return chart.Lines(numbered(len(s.Retention), func(n int) string { return plural(n, s.By) + " later" }, "+"), "%", series...)
}

// FrequencyChart has a bar for each number of days, or for ever wider ranges if there are many.
func (s sheet) FrequencyChart() *chart.Chart {
	axis, users := numbered(len(s.Frequency), func(n int) string { return "Active on " + plural(n, "day") }, ""), s.Frequency
	if len(users) > 31 {
		axis, users = nil, nil
		first := 1
		for _, last := range []int{1, 3, 7, 14, 30, 90, math.MaxInt} {
			if last = min(last, len(s.Frequency)); first > last {
				break
			}
			var sum int64
			for _, n := range s.Frequency[first-1 : last] {
				sum += n
			}
			slot := chart.Slot{Name: "Active on " + plural(first, "day"), Tick: strconv.Itoa(first)}
			if first < last {
				slot.Tick = fmt.Sprint(first, "–", last)
				slot.Name = "Active on " + slot.Tick + " days"
			}
			if first < last && last == len(s.Frequency) {
				slot.Tick = fmt.Sprint(first, "+")
			}
			axis, users, first = append(axis, slot), append(users, sum), last+1
		}
	}
	return chart.Bars(axis, seriesOf("Users", "main", users, func(n int64) chart.Point { return figure{n, complete}.point() }))
}
