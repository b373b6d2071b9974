package report

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strings"
)

const (
	maxDays = 3660
	// FirstSeen is the value of Cohorts that puts each user in the first period in which they were active.
	FirstSeen = "first-seen"
)

// A View says what to count. Its fields are the options of the same names.
type View struct {
	Title, Keys, Cohorts string
	From, To             string
	Filter, Split        string
	Funnel               string
	By                   Unit // if empty, one that suits the range
	Follow, Window       int
	// Latest, if positive, is how many days the range has when From is empty.
	Latest int
}

// Define declares the options that the report and the dashboard share.
func (v *View) Define(flags *flag.FlagSet) {
	flags.StringVar(&v.Keys, "keys", "", "the `FORMAT` of each day's active users, such as 'login:%Y%m%d'")
	flags.StringVar(&v.From, "from", "", "the first `DATE`, as YYYY-MM-DD")
	flags.StringVar(&v.To, "to", "", "the last `DATE` (default: the last that has a key)")
	flags.StringVar((*string)(&v.By), "by", string(v.By), "the `PERIOD`: day, week or month")
	flags.StringVar(&v.Cohorts, "cohorts", "", "the `FORMAT` of each day's cohort, such as its signups, or "+FirstSeen+" (default --keys)")
	flags.IntVar(&v.Follow, "follow", 14, "follow each cohort for `N` periods")
	flags.StringVar(&v.Filter, "filter", "", "count only the users in the bitmap `KEY`")
	flags.StringVar(&v.Split, "split", "", "compare the segments that match `PATTERN`, such as 'country:*' or 'login:*:%Y%m%d'")
	flags.StringVar(&v.Funnel, "funnel", "", "the `FORMATS` of a funnel's steps, with commas between them")
	flags.IntVar(&v.Window, "window", 7, "allow `N` days from a funnel's first step to its last")
	flags.StringVar(&v.Title, "title", "Active users", "the heading, as `TEXT`")
}

// Check finds the mistakes that need no server to see.
func (v View) Check() error {
	switch {
	case v.By != "" && v.By != Daily && v.By != Weekly && v.By != Monthly:
		return errors.New("--by must be day, week or month")
	case v.Follow < 1:
		return errors.New("--follow must be at least 1")
	case v.Window < 1 || v.Window > maxDays:
		return fmt.Errorf("--window must be from 1 to %d", maxDays)
	case len(v.steps()) == 1:
		return errors.New("--funnel needs at least two steps, with a comma between them")
	}
	_, err := v.span(Span{})
	return err
}

func (v View) steps() []string {
	if v.Funnel == "" {
		return nil
	}
	return strings.Split(v.Funnel, ",")
}

// span returns the view's range. An end that the view leaves open comes from the days that have data.
func (v View) span(data Span) (Span, error) {
	first, err := ParseDay(cmp.Or(v.From, data.First.String()))
	if err != nil {
		return Span{}, errors.New("--from must be a date, as YYYY-MM-DD")
	}
	last, err := ParseDay(cmp.Or(v.To, data.Last.String()))
	if err != nil {
		return Span{}, errors.New("--to must be a date, as YYYY-MM-DD")
	}
	if v.To == "" {
		last = max(last, first)
	}
	if v.From == "" {
		first = min(max(first, last+1-Day(cmp.Or(v.Latest, maxDays))), last)
	}
	switch s := (Span{first, last}); {
	case last < first:
		return s, errors.New("--to is before --from")
	case s.length() > maxDays:
		return s, fmt.Errorf("a report covers at most %d days", maxDays)
	default:
		return s, nil
	}
}

func (v View) unit(s Span) Unit {
	switch {
	case v.By != "":
		return v.By
	case s.length() <= 92:
		return Daily
	case s.length() <= 366:
		return Weekly
	}
	return Monthly
}
