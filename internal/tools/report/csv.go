package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// WriteCSV writes a row for each period: first of all users, and then of each segment. A funnel belongs to the whole
// range, so it has a row of its own. A cell is empty where JSON has null.
func (r *Report) WriteCSV(out io.Writer) error {
	header := strings.Fields("segment period from to days complete active average_dau wau mau stickiness")
	if r.Estimated {
		header = append(header, "estimated")
	} else {
		header = append(header, strings.Fields("new retained resurrected dormant cohort cohort_complete")...)
	}
	for later := range r.Retention {
		header = append(header, fmt.Sprint("returned_", later+1))
	}
	funnelColumn := len(header)
	for at := range r.Funnel {
		header = append(header, fmt.Sprint("funnel_", at+1))
	}

	rows := [][]string{header}
	pad := func(row []string, width int) []string { return append(row, make([]string, width-len(row))...) }
	for _, c := range append([]*counts{r.counts}, r.Segments...) {
		for at := range *c.periods(r.By) {
			rows = append(rows, pad(r.csvRow(c, at), len(header)))
		}
		if c.Funnel != nil {
			isComplete := c.reached(len(c.Funnel)-1).coverage == complete
			row := pad([]string{cli.SpreadsheetText(c.Segment), "funnel", r.First.String(), r.Last.String(), "", strconv.FormatBool(isComplete)}, funnelColumn)
			for _, s := range c.Funnel {
				row = append(row, integerCell(&s.Users))
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func (r *Report) csvRow(c *counts, at int) []string {
	p := (*c.periods(r.By))[at]
	row := []string{
		cli.SpreadsheetText(c.Segment), p.Name, p.First.String(), p.Last.String(), strconv.Itoa(p.Days), strconv.FormatBool(p.Complete),
		integerCell(p.Active), decimalCell(p.AverageDAU, 1), integerCell(p.WAU.exact()), integerCell(p.MAU.exact()), decimalCell(p.Stickiness, 4),
	}
	if r.Estimated {
		return append(row, "true")
	}
	for _, f := range []figure{p.New, p.Retained, p.Resurrected, p.Dormant} {
		row = append(row, integerCell(f.exact()))
	}
	if c.Cohorts != nil {
		co := c.Cohorts[at]
		row = append(row, integerCell(co.Users), strconv.FormatBool(co.Complete))
		for _, returned := range co.Returned[:min(len(co.Returned), len(r.Retention))] {
			row = append(row, integerCell(returned.exact()))
		}
	}
	return row
}

func integerCell(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

func decimalCell(x *float64, places int) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'f', places, 64)
}
