package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func (r *report) writeText(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%s: %s users in %q\n\nDay\tActive\t\n", r.Title, number(r.Users), r.Keys)
	for _, d := range r.Days {
		fmt.Fprintf(table, "%s\t%s\t\n", d.Date.Format("2006-01-02 Mon"), number(d.Active))
	}
	writePeriods(table, "Week", r.Weeks)
	writePeriods(table, "Month", r.Months)

	fmt.Fprintf(table, "\nRetention: the percentage of %q active so many days later\n\nCohort\tUsers\t", r.Cohorts)
	for later := range r.Follow {
		fmt.Fprintf(table, "+%d\t", later+1)
	}
	for _, d := range r.Days {
		fmt.Fprintf(table, "\n%s\t%s\t", d.Date.Format("2006-01-02"), number(d.Cohort))
		for _, returned := range d.Returned {
			fmt.Fprintf(table, "%.1f\t", percent(returned, d.Cohort))
		}
		fmt.Fprint(table, strings.Repeat("\t", r.Follow-len(d.Returned)))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func writePeriods(table io.Writer, unit string, periods []period) {
	fmt.Fprintf(table, "\n%s\tDays\tActive\t\n", unit)
	for _, p := range periods {
		fmt.Fprintf(table, "%s\t%d\t%s\t\n", p.Name, p.Days, number(p.Active))
	}
}

func number(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
