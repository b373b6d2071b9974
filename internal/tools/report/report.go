// Package report counts a range of daily bitmaps, and shows the result as text or as a web page.
package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"os"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/keyformat"
)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "report",
	Summary: "Prints daily, weekly and monthly actives, and retention.",
	Syntax:  "--keys FORMAT --from DATE --to DATE [--html FILE]",
	Details: `A FORMAT names one bitmap a day, with %Y or %y, %m, %d, %j and %%. A missing key
is a day without users. Weeks begin on Monday; weeks and months count only their
days within the range, which is at most 366 days. Nothing is written to the server.`,
	Required: []string{"keys", "from", "to"},
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		flags.StringVar(&o.keys, "keys", "", "the `FORMAT` of each day's active users, such as 'login:%Y%m%d'")
		flags.StringVar(&o.cohorts, "cohorts", "", "the `FORMAT` of each day's cohort, such as its signups (default --keys)")
		flags.StringVar(&o.from, "from", "", "the first `DATE`, as YYYY-MM-DD")
		flags.StringVar(&o.to, "to", "", "the last `DATE`")
		flags.IntVar(&o.follow, "follow", 14, "follow each cohort for `N` days")
		flags.StringVar(&o.html, "html", "", "also write a self-contained page to `FILE`")
		flags.StringVar(&o.title, "title", "Active users", "the report's heading, as `TEXT`")
		return o.run
	},
}

type options struct {
	keys, cohorts, from, to, html, title string
	follow                               int
}

func (o *options) run(ctx context.Context, server *cli.Server, _ []string) error {
	r, err := o.plan()
	if err != nil {
		return err
	}
	if err := r.count(ctx, server); err != nil {
		return err
	}
	if err := r.writeText(os.Stdout); err != nil || o.html == "" {
		return err
	}
	var html bytes.Buffer
	if err := r.writePage(&html); err != nil {
		return err
	}
	return os.WriteFile(o.html, html.Bytes(), 0o666)
}

// plan returns a report that lacks only its numbers.
func (o *options) plan() (*report, error) {
	if o.follow < 1 {
		return nil, errors.New("--follow must be at least 1")
	}
	dates, err := dateRange(o.from, o.to)
	if err != nil {
		return nil, err
	}
	r := &report{
		Title: o.title, Keys: o.keys, Cohorts: cmp.Or(o.cohorts, o.keys), Follow: min(o.follow, len(dates)-1),
		Weeks: periods(dates, weekName), Months: periods(dates, monthName),
	}
	if r.dayKeys, err = keyformat.Daily(r.Keys, dates); err != nil {
		return nil, err
	}
	if r.cohortKeys, err = keyformat.Daily(r.Cohorts, dates); err != nil {
		return nil, err
	}
	for _, date := range dates {
		r.Days = append(r.Days, day{Date: date})
	}
	return r, nil
}
