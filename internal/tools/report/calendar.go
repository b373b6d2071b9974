package report

import (
	"errors"
	"fmt"
	"time"
)

const maxDays = 366

func dateRange(from, to string) (dates []time.Time, err error) {
	first, err := time.Parse(time.DateOnly, from)
	if err != nil {
		return nil, errors.New("--from must be a date, as YYYY-MM-DD")
	}
	last, err := time.Parse(time.DateOnly, to)
	switch {
	case err != nil:
		return nil, errors.New("--to must be a date, as YYYY-MM-DD")
	case last.Before(first):
		return nil, errors.New("--to is before --from")
	case !last.Before(first.AddDate(0, 0, maxDays)):
		return nil, fmt.Errorf("a report covers at most %d days", maxDays)
	}
	for date := first; !date.After(last); date = date.AddDate(0, 0, 1) {
		dates = append(dates, date)
	}
	return dates, nil
}

// A period is the part of a week or month that lies within the report.
type period struct {
	Name        string
	First, Days int
	Active      int64
}

func periods(dates []time.Time, nameOf func(time.Time) string) (all []period) {
	for at, date := range dates {
		if name := nameOf(date); at == 0 || name != all[len(all)-1].Name {
			all = append(all, period{Name: name, First: at})
		}
		all[len(all)-1].Days++
	}
	return all
}

func weekName(date time.Time) string {
	year, week := date.ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, week)
}

func monthName(date time.Time) string { return date.Format("2006-01") }
