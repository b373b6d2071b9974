package report

import (
	"fmt"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// A Day is a date, counted from 1 January 1970.
type Day int

// ParseDay reads YYYY-MM-DD.
func ParseDay(text string) (Day, error) {
	date, err := time.Parse(time.DateOnly, text)
	return dayOf(date.Date()), err
}

func dayOf(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func (d Day) time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Day) String() string { return d.time().Format(time.DateOnly) }

// MarshalText writes YYYY-MM-DD.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// A Span is the days from First to Last, both included.
type Span struct {
	First Day `json:"from"`
	Last  Day `json:"to"`
}

func (s Span) length() int { return max(int(s.Last-s.First)+1, 0) }

func (s Span) within(outer Span) Span {
	return Span{max(s.First, outer.First), min(s.Last, outer.Last)}
}

func (s Span) days(yield func(Day) bool) {
	for d := s.First; d <= s.Last; d++ {
		if !yield(d) {
			return
		}
	}
}

// InWords describes the span to a reader.
func (s Span) InWords() string {
	const full = "Jan 2, 2006"
	first, last := s.First.time(), s.Last.time()
	switch {
	case s.First == s.Last:
		return last.Format(full)
	case first.Year() == last.Year():
		return first.Format("Jan 2 – ") + last.Format(full)
	}
	return first.Format(full+" – ") + last.Format(full)
}

// A Unit is the length of a period.
type Unit string

// Weeks begin on Monday.
const (
	Daily   Unit = "day"
	Weekly  Unit = "week"
	Monthly Unit = "month"
)

// around returns the whole period that has a day.
func (u Unit) around(d Day) Span {
	switch u {
	case Weekly:
		monday := d - Day(d.time().Weekday()+6)%7
		return Span{monday, monday + 6}
	case Monthly:
		year, month, _ := d.time().Date()
		return Span{dayOf(year, month, 1), dayOf(year, month+1, 0)}
	}
	return Span{d, d}
}

// widen extends a span to whole periods.
func (u Unit) widen(s Span) Span { return Span{u.around(s.First).First, u.around(s.Last).Last} }

// cut divides a span into periods, of which the first and the last may be short.
func (u Unit) cut(s Span) (periods []Span) {
	for d := s.First; d <= s.Last; d = u.around(d).Last + 1 {
		periods = append(periods, u.around(d).within(s))
	}
	return periods
}

// name is the ISO 8601 name of the period that has a day.
func (u Unit) name(d Day) string {
	switch u {
	case Weekly:
		year, week := d.time().ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case Monthly:
		return d.time().Format("2006-01")
	}
	return d.String()
}

// label describes the period that has a day to a reader.
func (u Unit) label(d Day) string {
	layouts := map[Unit]string{Daily: "Mon, Jan 2, 2006", Weekly: "Week of Jan 2, 2006", Monthly: "January 2006"}
	return u.around(d).First.time().Format(layouts[u])
}
