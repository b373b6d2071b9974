package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func (r *Report) writeText(out io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s users in %q from %s to %s", r.Title, r.users(), r.Keys, r.First, r.Last)
	if r.Filter != "" {
		fmt.Fprintf(&text, ", within %q", r.Filter)
	}
	fmt.Fprintf(&text, "\nAverage DAU %s, stickiness %s\n", average(r.AverageDAU), ratio(r.Stickiness))
	for _, note := range r.Notes {
		fmt.Fprintln(&text, note)
	}
	r.writeTables(&text, r.counts)
	for _, segment := range r.Segments {
		fmt.Fprintf(&text, "\nSegment %q: %s users\nAverage DAU %s, stickiness %s\n",
			segment.Segment, segment.users(), average(segment.AverageDAU), ratio(segment.Stickiness))
		r.writeTables(&text, segment)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *Report) writeTables(text *strings.Builder, c *counts) {
	units := []Unit{Daily, Weekly, Monthly}
	for _, unit := range units[slices.Index(units, r.By):] {
		writeTable(text, "", activesTable(unit, *c.periods(unit)))
	}
	if !r.Estimated {
		rows := [][]string{{capital(r.By), "New", "Retained", "Resurrected", "Dormant"}}
		for _, p := range *c.periods(r.By) {
			rows = append(rows, []string{p.Name, p.New.String(), p.Retained.String(), p.Resurrected.String(), p.Dormant.String()})
		}
		writeTable(text, "Lifecycle", append(rows, []string{r.NewInWords}))
	}
	if c.Cohorts != nil {
		writeTable(text, fmt.Sprintf("Retention: the percentage of %s active so many %ss later", r.CohortsInWords(), r.By), retentionTable(c))
	}
	if c.Funnel != nil {
		rows := [][]string{{"Step", "Users", "Of the first"}}
		for at, s := range c.Funnel {
			rows = append(rows, []string{strconv.Quote(s.Keys), c.reached(at).String(), percent(share{s.Users, c.Funnel[0].Users}.rate())})
		}
		for _, note := range r.FunnelNotes() {
			rows = append(rows, []string{note})
		}
		writeTable(text, "Funnel, within "+plural(r.view.Window, "day"), rows)
	}
}

func activesTable(unit Unit, periods []period) [][]string {
	rows := [][]string{{capital(unit), "Days", "Active"}}
	if unit == Daily {
		rows[0] = []string{"Day", "Active", "7 days", "30 days", "Stickiness"}
	}
	for _, p := range periods {
		// The edge of the range makes a period short, but what it counts is exact.
		active := figureOf(p.Active, p.Complete || p.Days == p.length() && p.Span != unit.around(p.First)).String()
		if p.Active == nil {
			active = "missing"
		}
		if unit == Daily {
			rows = append(rows, []string{p.First.time().Format("2006-01-02 Mon"), active, p.WAU.String(), p.MAU.String(), ratio(p.Stickiness)})
		} else {
			rows = append(rows, []string{p.Name, strconv.Itoa(p.Days), active})
		}
	}
	if unit == Daily && slices.ContainsFunc(periods, func(p period) bool { return p.MAU.coverage == partial }) {
		rows = append(rows, []string{"≥ marks a count that lacks some of its days."})
	}
	return rows
}

func retentionTable(c *counts) [][]string {
	header, all := []string{"Cohort", "Users"}, []string{"All", ""}
	for later, s := range c.Retention {
		header, all = append(header, fmt.Sprint("+", later+1)), append(all, s.figure().mark(fmt.Sprintf("%.1f", 100*s.rate())))
	}
	rows := [][]string{header, all}
	for _, co := range c.Cohorts {
		row := []string{co.Name, co.size()}
		for _, returned := range co.Returned {
			if *co.Users > 0 {
				row = append(row, returned.mark(fmt.Sprintf("%.1f", 100*share{returned.n, *co.Users}.rate())))
			}
		}
		rows = append(rows, row)
	}
	if slices.ContainsFunc(c.Cohorts, cohort.isLeftOut) {
		rows = append(rows, []string{leftOutNote})
	}
	return rows
}

// writeTable aligns rows under the first. A row of one cell is a footnote.
func writeTable(text *strings.Builder, heading string, rows [][]string) {
	if heading != "" {
		fmt.Fprintf(text, "\n%s\n", heading)
	}
	text.WriteString("\n")
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		line := strings.Join(row, "\t")
		if len(row) > 1 {
			line += strings.Repeat("\t", 1+len(rows[0])-len(row))
		}
		fmt.Fprintln(table, line)
	}
	_ = table.Flush() // a Builder does not fail
}

const leftOutNote = "* Days are missing in this cohort or just before it, so it is left out of All."

func (co cohort) isLeftOut() bool { return co.Users != nil && !co.Complete }

func (co cohort) size() string {
	switch {
	case co.Users == nil:
		return "missing"
	case co.isLeftOut():
		return "*" + number(*co.Users)
	}
	return number(*co.Users)
}

var english = message.NewPrinter(language.English)

func number(n int64) string { return english.Sprint(n) }

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }

// average keeps two digits of a small number, so that a segment with few users does not seem to have none.
func average(value *float64) string {
	switch {
	case value == nil:
		return "–"
	case *value < 10:
		return fmt.Sprintf("%.2g", *value)
	}
	return number(int64(math.Round(*value)))
}

func ratio(value *float64) string {
	if value == nil {
		return "–"
	}
	return percent(*value)
}

func capital(u Unit) string { return strings.ToUpper(string(u[:1])) + string(u[1:]) }
