package report

import (
	"encoding/json"
	"slices"
)

// A Report is the numbers of a view. Its JSON is what --format json prints.
type Report struct {
	Title string `json:"title"`
	Keys  string `json:"keys"`
	Span
	By        Unit     `json:"by"`
	Filter    string   `json:"filter,omitempty"`
	Estimated bool     `json:"estimated"`
	Data      Span     `json:"data"` // from the first day that has a key to the last, within the range or not
	Missing   []Span   `json:"missing"`
	Notes     []string `json:"notes"`
	*counts
	Segments []*counts `json:"segments,omitempty"` // the largest first

	NewInWords string `json:"-"`
	view       View
}

// counts is the numbers of all users, or of one segment.
type counts struct {
	Segment    string   `json:"segment,omitempty"`
	Users      int64    `json:"users"` // active on any day
	AverageDAU *float64 `json:"average_dau"`
	Stickiness *float64 `json:"stickiness"`
	Days       []period `json:"days"`
	Weeks      []period `json:"weeks"`
	Months     []period `json:"months"`
	Cohorts    []cohort `json:"cohorts,omitempty"`
	Retention  []share  `json:"retention,omitempty"` // of all the complete cohorts, 1, 2, … periods later
	Frequency  []int64  `json:"frequency,omitempty"` // how many users were active on exactly 1, 2, … days
	Funnel     []step   `json:"funnel,omitempty"`
}

func (c *counts) periods(u Unit) *[]period {
	return map[Unit]*[]period{Daily: &c.Days, Weekly: &c.Weeks, Monthly: &c.Months}[u]
}

// users is partial if any day of the range is missing or not over.
func (c *counts) users() figure {
	return figureOf(&c.Users, !slices.ContainsFunc(c.Days, func(d period) bool { return !d.Complete }))
}

// A period is the part of a day, week or month that lies within the report.
type period struct {
	Name string `json:"period"`
	Span
	Days       int      `json:"days"`     // that have a key
	Complete   bool     `json:"complete"` // the whole calendar period is counted
	Active     *int64   `json:"active"`
	AverageDAU *float64 `json:"average_dau"`
	WAU        figure   `json:"wau"` // in the 7 days that end with the period
	MAU        figure   `json:"mau"` // in the 30 days
	Stickiness *float64 `json:"stickiness"`
	*lifecycle
}

func (p period) active() figure { return figureOf(p.Active, p.Complete) }

type lifecycle struct {
	New         figure `json:"new"`
	Retained    figure `json:"retained"`
	Resurrected figure `json:"resurrected"`
	Dormant     figure `json:"dormant"`
}

// A cohort is the users of a whole calendar period.
type cohort struct {
	Name string `json:"period"`
	Span
	Complete bool     `json:"complete"`
	Users    *int64   `json:"users"`
	Returned []figure `json:"returned"` // in each later period, as far as the data goes
}

type share struct {
	Part  int64 `json:"returned"`
	Whole int64 `json:"of"`
}

func (s share) rate() float64 { return float64(s.Part) / float64(max(s.Whole, 1)) }

// figure is missing for a share of nobody.
func (s share) figure() figure {
	if s.Whole == 0 {
		return figure{}
	}
	return figure{s.Part, complete}
}

type step struct {
	Keys    string `json:"keys"`
	Users   int64  `json:"users"`
	Missing int    `json:"missing_days"`
}

// reached is how many users took a funnel's step, which is partial if it or an earlier step lacks a day.
func (c *counts) reached(at int) figure {
	lacksDays := slices.ContainsFunc(c.Funnel[:at+1], func(s step) bool { return s.Missing > 0 })
	return figureOf(&c.Funnel[at].Users, !lacksDays)
}

// coverage is how many of the days behind a number have a key.
type coverage int

const (
	missing coverage = iota
	partial
	complete
)

// A figure is a count of users. A partial one is a lower bound, and a missing one has no value.
type figure struct {
	n int64
	coverage
}

func figureOf(n *int64, isComplete bool) figure {
	switch {
	case n == nil:
		return figure{}
	case isComplete:
		return figure{*n, complete}
	}
	return figure{*n, partial}
}

// value is nil unless some day was counted.
func (f figure) value() *int64 {
	if f.coverage == missing {
		return nil
	}
	return &f.n
}

// exact is nil for a lower bound too, which a program would take for the count.
func (f figure) exact() *int64 {
	if f.coverage != complete {
		return nil
	}
	return &f.n
}

func (f figure) MarshalJSON() ([]byte, error) { return json.Marshal(f.exact()) }

func (f figure) String() string { return f.mark(number(f.n)) }

// mark says how far a text that comes from the figure can be trusted.
func (f figure) mark(text string) string {
	return [...]string{missing: "–", partial: "≥" + text, complete: text}[f.coverage]
}
