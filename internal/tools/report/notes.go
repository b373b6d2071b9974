package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// notes says in words what a reader must know before trusting the numbers.
func (c *counter) notes(parts []*counter) []string {
	notes := []string{}
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if c.keys.estimated {
		add("These are estimates, usually within 1%%. HyperLogLogs have no retention, lifecycle or frequency, because they do not know who is in them.")
	}
	gaps := c.keys.gaps(c.span)
	if len(gaps) > 0 {
		add("No data for %s. Missing days are left out of averages, and a count that lacks one is marked ≥.", describe(gaps))
	}
	for d := range c.span.within(Span{today(), today() + 1}).days {
		if c.keys.unfinished(d) {
			add("%s is not over yet, so it is left out of averages.", d.time().Format("January 2"))
		}
	}
	// Other keys are worth a note only if they lack more than the main ones.
	addGaps := func(format string, keys *dailyKeys, s Span) {
		if own := keys.gaps(s); len(own) > 0 && !slices.Equal(own, gaps) {
			add("%q has no data for %s.", format, describe(own))
		}
	}
	if c.cohortKeys != nil {
		addGaps(c.view.Cohorts, c.cohortKeys, c.span)
	}
	for at, step := range c.steps {
		addGaps(c.view.steps()[at], step, c.funnelSpan(at))
	}
	if len(parts) > 0 {
		addGaps(c.view.Split, parts[0].keys, c.span)
	}
	return notes
}

func describe(gaps []Span) string {
	const listed = 3
	var names []string
	var days int
	for _, gap := range gaps {
		names, days = append(names, gap.InWords()), days+gap.length()
	}
	if len(names) > listed {
		names = append(names[:listed], "and others")
	}
	return fmt.Sprintf("%s (%s)", plural(days, "day"), strings.Join(names, "; "))
}

func plural[Noun ~string](n int, noun Noun) string {
	return cli.Count(n, string(noun))
}

// newInWords says who counts as new. That depends on all earlier days, and not only those of the range.
func (c *counter) newInWords() string {
	text := fmt.Sprintf("New means first seen in the data, which begins on %s.", Span{c.keys.data.First, c.keys.data.First}.InWords())
	if past := c.keys.data.within(Span{c.keys.data.First, c.span.Last}); c.keys.count(past) < past.length() {
		text += fmt.Sprintf(" It lacks %s, whose newcomers count as new when they return.", plural(past.length()-c.keys.count(past), "day"))
	}
	return text
}

// FunnelNotes says why the rates may be too low.
func (r *Report) FunnelNotes() (notes []string) {
	if r.reached(len(r.Funnel)-1).coverage == partial {
		notes = append(notes, "Steps on missing days are not counted, so the rates may be too low.")
	}
	if r.Last+Day(r.view.Window)-1 > r.Data.Last {
		notes = append(notes, "Those who began in the last days may yet go on.")
	}
	return notes
}

// CohortsInWords says who is in a cohort.
func (r *Report) CohortsInWords() string {
	switch r.view.Cohorts {
	case "":
		return fmt.Sprintf("each %s's active users", r.By)
	case FirstSeen:
		return fmt.Sprintf("each %s's new users", r.By)
	}
	return fmt.Sprintf("each %s's %q", r.By, r.view.Cohorts)
}
