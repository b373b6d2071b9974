package importer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for machines and images that have no zone files

	"github.com/itchyny/timefmt-go"
)

const secondsPerDay = 24 * 60 * 60

// A day counts from 1 January 1970.
type day int32

func (d day) date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }
func (d day) String() string  { return d.date().Format(time.DateOnly) }

// dayAt is the date that the clocks of a time's location show.
func dayAt(t time.Time) day {
	_, offset := t.Zone()
	const shift = 1 << 20 // days, so that the division rounds down before 1970 too
	return day((t.Unix()+int64(offset)+shift*secondsPerDay)/secondsPerDay - shift)
}

// Exports write a missing time as the year 1 or 9999, and %Y reads "26" as the year 26.
var firstDay, lastDay = dayAt(newYear(1900)), dayAt(newYear(3000)) - 1

func newYear(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }

// A precision says how much a spelling tells about a moment.
type precision int

const (
	dateOnly  precision = iota // it is a day already, in any zone
	wallClock                  // it has no offset
	instant
)

type layout struct {
	text string
	precision
}

// yearFirst is how Chinese and Japanese spreadsheets save a time. Unlike 1/6/2026, it has only one reading.
var yearFirst = []layout{{"2006/1/2 15:04", wallClock}, {"2006/1/2 15:04:05", wallClock}, {"2006/1/2", dateOnly}}

// errNoOffset is no fault of one row, so --skip-bad does not hide it.
var errNoOffset = errors.New("has no offset, so say with --input-zone which zone's clocks it was read from, such as UTC")

// A calendar finds the day of a time.
type calendar struct {
	zone      *time.Location
	inputZone *time.Location // nil if times must have an offset
	custom    layout         // from --time-format
	// A number outside these Unix times is more likely a date without separators, or a spreadsheet's serial number.
	earliest, latest int64
}

func newCalendar(zone, inputZone, format string) (c *calendar, err error) {
	c = &calendar{earliest: newYear(1990).Unix(), latest: time.Now().AddDate(1, 0, 0).Unix()}
	if c.zone, err = time.LoadLocation(zone); err != nil {
		return nil, fmt.Errorf("--zone must be a name such as Asia/Shanghai: %w", err)
	}
	if inputZone == zone || inputZone == "" && isUTC(c.zone) {
		c.inputZone = c.zone
	} else if inputZone != "" {
		if c.inputZone, err = time.LoadLocation(inputZone); err != nil {
			return nil, fmt.Errorf("--input-zone must be a name such as Asia/Shanghai: %w", err)
		}
	}
	if format != "" {
		c.custom, err = customLayout(format)
	}
	return c, err
}

func isUTC(zone *time.Location) bool { return strings.TrimPrefix(zone.String(), "Etc/") == "UTC" }

// customLayout learns what a format tells by writing a time in it and reading that back.
func customLayout(format string) (layout, error) {
	if strings.Contains(strings.ReplaceAll(format, "%%", ""), "%Z") {
		return layout{}, errors.New("--time-format cannot have %Z, because names such as CST mean several zones; " +
			"write the name itself in the format, and give --input-zone")
	}
	sample := time.Date(2026, time.November, 23, 17, 0, 0, 0, time.FixedZone("", 2*60*60))
	read, err := timefmt.Parse(timefmt.Format(sample, format), format)
	switch {
	case err != nil || dayAt(read) != dayAt(sample):
		return layout{}, errors.New("--time-format needs a year, a month and a day, as in '%d/%m/%Y %H:%M'")
	case read.Equal(sample):
		return layout{format, instant}, nil
	case read.Hour() == sample.Hour():
		return layout{format, wallClock}, nil
	case read.Hour() == 0:
		return layout{format, dateOnly}, nil
	}
	return layout{}, errors.New("--time-format needs %p beside %I, to tell the morning from the afternoon")
}

// dayOf returns errors that read on from the value.
func (c *calendar) dayOf(text string) (day, error) {
	t, known, err := c.parse(text)
	switch {
	case err != nil:
		return 0, err
	case known == instant:
		t = t.In(c.zone)
	case known == dateOnly, c.inputZone == c.zone:
	case c.inputZone == nil:
		return 0, errNoOffset
	default:
		year, month, date := t.Date()
		hour, minute, second := t.Clock()
		t = time.Date(year, month, date, hour, minute, second, 0, c.inputZone).In(c.zone)
	}
	d := dayAt(t)
	if d < firstDay || d > lastDay {
		return 0, fmt.Errorf("is in the year %d", t.Year())
	}
	return d, nil
}

func (c *calendar) parse(text string) (time.Time, precision, error) {
	if c.custom.text != "" {
		t, err := timefmt.Parse(text, c.custom.text)
		if err != nil || c.rolledOver(text, t) {
			return t, 0, fmt.Errorf("does not fit --time-format '%s'", c.custom.text)
		}
		return t, c.custom.precision, nil
	}
	if t, ok := c.parseEpoch(text); ok {
		return t, instant, nil
	}
	if t, known, ok := parseISO8601(text); ok {
		return t, known, nil
	}
	for _, l := range yearFirst {
		if t, err := time.Parse(l.text, text); err == nil {
			return t, l.precision, nil
		}
	}
	if isRounded(text) {
		return time.Time{}, 0, errRounded
	}
	return time.Time{}, 0, errors.New("is neither a valid ISO 8601 time nor an epoch time since 1990; " +
		"say how to read it with --time-format, such as '%d/%m/%Y %H:%M' or '%m/%d/%Y %H:%M'")
}

// rolledOver finds out that timefmt has made 2 March of 30 February, by reading the day again as one of January.
// A day of the year is read again as one of a leap year.
func (c *calendar) rolledOver(text string, t time.Time) bool {
	if t.Day() > 3 {
		return false
	}
	if strings.Contains(c.custom.text, "%j") {
		inLeapYear, err := timefmt.Parse(text+" 2000", c.custom.text+" %Y")
		return err == nil && inLeapYear.YearDay() != t.YearDay()
	}
	inJanuary, err := timefmt.Parse(text+" 01", c.custom.text+" %m")
	return err == nil && inJanuary.Day() != t.Day()
}

// parseEpoch takes seconds, milliseconds, microseconds and nanoseconds, whose ranges do not overlap.
func (c *calendar) parseEpoch(text string) (time.Time, bool) {
	whole, fraction := cutDigits(text)
	if fraction != "" && (fraction[0] != '.' || !isDigits(fraction[1:])) {
		return time.Time{}, false
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	for n > c.latest {
		n /= 1000
	}
	return time.Unix(n, 0), err == nil && n >= c.earliest
}
