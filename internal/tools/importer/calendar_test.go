package importer

import (
	"cmp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestATimeGivesItsDayOrSaysWhyNot(t *testing.T) {
	const shanghai, newYork = "Asia/Shanghai", "America/New_York"
	for _, c := range []struct{ text, zone, inputZone, format, want string }{
		{text: "2026-06-01T23:59:59.999999999Z", want: "2026-06-01"},
		{text: "2026-06-01 23:00:00", want: "2026-06-01"},
		{text: "2026-06-01T23:00:00-01:00", want: "2026-06-02"},
		{text: "1969-12-31T12:00:00Z", want: "1969-12-31"},
		{text: "2026-06-01t16:00:00z", zone: shanghai, want: "2026-06-02"},
		{text: "2026-06-01 15:59:59.5 UTC", zone: shanghai, want: "2026-06-01"},
		{text: "2026-06-01", zone: newYork, want: "2026-06-01"},
		{text: "20260601", zone: newYork, inputZone: "UTC", want: "2026-06-01"},
		{text: "2026/6/1 9:05", want: "2026-06-01"},
		{text: "1780329600.25", zone: shanghai, want: "2026-06-02"},

		// Midnight in New York is at 05:00 UTC before 8 March 2026, and at 04:00 after it.
		{text: "2026-03-08T04:30:00Z", zone: newYork, want: "2026-03-07"},
		{text: "2026-03-09T04:30:00Z", zone: newYork, want: "2026-03-09"},
		{text: "2026-03-07 19:30:00", inputZone: newYork, want: "2026-03-08"},
		{text: "2026-03-08 19:30:00", inputZone: newYork, want: "2026-03-08"},
		{text: "2026-09-06 00:00:00", zone: "America/Santiago", inputZone: "America/Santiago", want: "2026-09-06"}, // a midnight that is skipped
		{text: "2026-06-01 23:00:00", zone: shanghai, inputZone: "UTC", want: "2026-06-02"},
		{text: "2026-06-01 23:00:00", zone: shanghai, want: "--input-zone"},

		{text: "01/02/2026", want: "--time-format"},
		{text: "01-02-26", want: "--time-format"},
		{text: "2026-02-30", want: "--time-format"},
		{text: "2026-06", want: "--time-format"},
		{text: "2026-06-01 10:00:00 PST", want: "--time-format"},
		{text: "2026-06-01 10:00:00 PM", want: "--time-format"},
		{text: "46174.958", want: "--time-format"},
		{text: "202606011030", want: "--time-format"},
		{text: "20260601103000", want: "--time-format"},
		{text: "0", want: "--time-format"},
		{text: "1.78033E+12", want: "has rounded"},
		{text: "0001-01-01T00:00:00Z", want: "the year 1"},
		{text: "9999-12-31", want: "the year 9999"},

		{text: "01/02/2026", format: "%d/%m/%Y", zone: newYork, want: "2026-02-01"},
		{text: "1/2/2026 11:30 PM", format: "%m/%d/%Y %I:%M %p", inputZone: newYork, want: "2026-01-03"},
		{text: "01/Jun/2026:23:00:00 -0700", format: "%d/%b/%Y:%H:%M:%S %z", want: "2026-06-02"},
		{text: "2026-060", format: "%Y-%j", want: "2026-03-01"},
		{text: "2024-366", format: "%Y-%j", want: "2024-12-31"},
		{text: "2026-366", format: "%Y-%j", want: "does not fit"},
		{text: "31 Apr 2026", format: "%d %b %Y", want: "does not fit"},
		{text: "86400", format: "%s", zone: newYork, want: "1970-01-01"},
		{text: "01.02.2026 10:00", format: "%d.%m.%Y %H:%M", zone: shanghai, want: "--input-zone"},
		{text: "13/06/2026", format: "%m/%d/%Y", want: "does not fit"},
		{text: "30/02/2026", format: "%d/%m/%Y", want: "does not fit"},
		{text: "01/02/26", format: "%d/%m/%Y", want: "the year 26"},
		{format: "%d/%m", want: "needs a year"},
		{format: "2006-01-02", want: "needs a year"},
		{format: "%F %I:%M", want: "needs %p"},
		{format: "%F %T %Z", want: "cannot have %Z"},
		{zone: "Shanghai", want: "--zone must be"},
		{inputZone: "+8", want: "--input-zone must be"},
	} {
		var got day
		cal, err := newCalendar(cmp.Or(c.zone, "UTC"), c.inputZone, c.format)
		if err == nil {
			got, err = cal.dayOf(c.text)
		}
		if _, notADate := time.Parse(time.DateOnly, c.want); notADate != nil {
			assert.ErrorContains(t, err, c.want, "%+v gave %s", c, got)
		} else if assert.NoError(t, err, "%+v", c) {
			assert.Equal(t, c.want, got.String(), "%+v", c)
		}
	}
}

func TestEverySpellingOfAnInstantGivesTheSameDay(t *testing.T) {
	random := seeded.Rand(t)
	for _, zone := range []string{"UTC", "America/Los_Angeles", "Asia/Kathmandu", "Australia/Lord_Howe"} {
		cal, err := newCalendar(zone, "", "")
		require.NoError(t, err)
		for range 200 {
			at := time.Unix(700_000_000+random.Int64N(1_000_000_000), random.Int64N(1e9)).In(time.FixedZone("", 3600*(random.IntN(25)-12)))
			spellings := []string{at.UTC().Format("2006-01-02 15:04:05.000000 UTC"), at.UTC().Format("20060102T150405Z")}
			for _, n := range []int64{at.Unix(), at.UnixMilli(), at.UnixMicro(), at.UnixNano()} {
				spellings = append(spellings, strconv.FormatInt(n, 10))
			}
			for _, clock := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05.999", "2006-01-02T15:04:05,000", "2006-01-02 15:04"} {
				for _, offset := range []string{"Z07:00", "-0700", "-07", " -07:00", " Z0700"} {
					spellings = append(spellings, at.Format(clock+offset))
				}
			}
			for _, text := range spellings {
				got, err := cal.dayOf(text)
				require.NoError(t, err, text)
				require.Equal(t, at.In(cal.zone).Format(time.DateOnly), got.String(), text)
			}
		}
	}
}

func FuzzDayOf(f *testing.F) {
	for _, text := range []string{"2026-06-01 10:00:00.5 +08", "20260601T100000Z", "1780329600.25", "2026/6/1"} {
		f.Add(text)
	}
	cal, err := newCalendar("Asia/Shanghai", "America/New_York", "")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := cal.dayOf(text); err == nil {
			again, err := cal.dayOf(got.String())
			require.NoError(t, err)
			require.Equal(t, got, again)
		}
	})
}
