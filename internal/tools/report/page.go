package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/bitloom/bitloom/internal/tools/report/chart"
)

//go:embed page.html page.css
var pageFiles embed.FS

// shades is how many classes of color the heat map has in page.css.
const shades = 8

// A Page is a report as a web page with no outside resource. Without Controls it has no script either.
type Page struct {
	Title    string
	Controls template.HTML
	Report   *Report
	Problem  string // shown if there is no report
}

func (p Page) Write(out io.Writer) error {
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"sheet":   func(r *Report) sheet { return sheet{r} },
		"height":  func() int { return chart.Height },
		"next":    func(n int) int { return n + 1 },
		"capital": capital,
	}).ParseFS(pageFiles, "*")
	if err != nil {
		return err
	}
	return layout.Execute(out, p)
}

// A sheet is a report with the methods that page.html calls.
type sheet struct{ *Report }

func (s sheet) shortName(segment *counts) string { return shortName(s.view.Split, segment.Segment) }

func (s sheet) Split() string        { return s.view.Split }
func (s sheet) FunnelWindow() string { return plural(s.view.Window, "day") }
func (s sheet) FrequencySpan() Span  { return frequencySpan(s.Span) }

func (s sheet) HasUnchartedSegments() bool { return len(s.Segments) > maxLines }

type headline struct{ Name, Value, Detail string }

func (s sheet) Headlines() []headline {
	var completeDays, stickyDays int
	var latest period
	for _, d := range s.Days {
		if d.Complete {
			completeDays++
		}
		if d.Stickiness != nil {
			stickyDays++
		}
		if d.Complete || d.Active != nil && latest.Active == nil {
			latest = d
		}
	}
	all := []headline{
		{"Users", s.users().String(), "active on any day"},
		{"Daily actives", average(s.AverageDAU), "average of " + plural(completeDays, "day")},
		{"30-day actives", latest.MAU.String(), "up to " + latest.InWords()},
		{"Stickiness", ratio(s.Stickiness), "average of " + plural(stickyDays, "day")},
	}
	if s.Stickiness == nil {
		all[3].Detail = "needs 30 days in a row"
	}
	if !s.Estimated {
		whom := map[string]string{"": "of active users", FirstSeen: "of new users"}[s.view.Cohorts]
		if whom == "" {
			whom = "of a cohort"
		}
		all = append(all, headline{"Back the next " + string(s.By), s.firstReturn(), whom})
	}
	return all
}

func (c *counts) firstReturn() string {
	var first share
	if len(c.Retention) > 0 {
		first = c.Retention[0]
	}
	return first.figure().mark(percent(first.rate()))
}

type segmentRow struct{ Name, Key, Color, Users, DAU, Stickiness, Back, Converted string }

func (s sheet) SegmentRows() (rows []segmentRow) {
	for rank, c := range s.Segments {
		row := segmentRow{
			Name: s.shortName(c), Key: c.Segment, Color: segmentColor(rank), Users: c.users().String(),
			DAU: average(c.AverageDAU), Stickiness: ratio(c.Stickiness), Back: c.firstReturn(),
		}
		if c.Funnel != nil {
			converted := share{c.Funnel[len(c.Funnel)-1].Users, c.Funnel[0].Users}
			row.Converted = converted.figure().mark(percent(converted.rate()))
		}
		rows = append(rows, row)
	}
	return rows
}

type funnelRow struct {
	Keys, Users, OfFirst, OfPrevious string
	Width                            float64
}

func (s sheet) FunnelRows() (rows []funnelRow) {
	for at, step := range s.Funnel {
		ofFirst := share{step.Users, s.Funnel[0].Users}.rate()
		row := funnelRow{Keys: step.Keys, Users: s.reached(at).String(), OfFirst: percent(ofFirst), Width: 100 * ofFirst}
		if at > 0 {
			row.OfPrevious = percent(share{step.Users, s.Funnel[at-1].Users}.rate())
		}
		rows = append(rows, row)
	}
	return rows
}

// PeriodTables has the weeks and the months, as in the text.
func (s sheet) PeriodTables() [][][]string {
	return [][][]string{activesTable(Weekly, s.Weeks), activesTable(Monthly, s.Months)}
}

type heatRow struct {
	Name, Users string
	Cells       []heatCell
}

type heatCell struct{ Text, Tip, Class string }

// HeatMap has a row for all cohorts together, and then one for each.
func (s sheet) HeatMap() []heatRow {
	hottest := 0.001
	for _, co := range s.Cohorts {
		for _, returned := range co.Returned {
			if co.Complete {
				hottest = max(hottest, share{returned.n, *co.Users}.rate())
			}
		}
	}
	cell := func(returned figure, whole int64, isComplete bool) heatCell {
		if returned.coverage == missing || whole == 0 {
			return heatCell{"–", "No data", "none"}
		}
		rate := share{returned.n, whole}.rate()
		c := heatCell{returned.mark(fmt.Sprintf("%.0f", 100*rate)), fmt.Sprintf("%s of %s", returned, number(whole)), "none"}
		if isComplete && returned.coverage == complete {
			c.Class = fmt.Sprint("s", min(int(shades*rate/hottest), shades-1))
		}
		return c
	}
	rows := []heatRow{{Name: "All"}}
	for _, all := range s.Retention {
		rows[0].Cells = append(rows[0].Cells, cell(all.figure(), all.Whole, true))
	}
	layout := map[Unit]string{Daily: "Mon Jan 2 ’06", Weekly: "Jan 2 ’06", Monthly: "Jan 2006"}[s.By]
	for _, co := range s.Cohorts {
		row := heatRow{Name: co.First.time().Format(layout), Users: co.size()}
		for _, returned := range co.Returned {
			row.Cells = append(row.Cells, cell(returned, *co.Users, co.Complete))
		}
		rows = append(rows, row)
	}
	return rows
}

func (s sheet) HeatMapNotes() (notes []string) {
	const rowsInView = 14
	if len(s.Cohorts) > rowsInView {
		notes = append(notes, fmt.Sprintf("Scroll the table for all %s.", plural(len(s.Cohorts), s.By)))
	}
	if slices.ContainsFunc(s.Cohorts, cohort.isLeftOut) {
		notes = append(notes, leftOutNote)
	}
	return notes
}
