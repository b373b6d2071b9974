package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// Tiers is the settings of the cold tier.
type Tiers struct {
	ColdAfter   time.Duration // zero if it is off
	ColdMinSize int
}

var tiersSection = section{"Cold bitmaps", []row{
	{"cold-after", "0", 0, func(s *Settings) field { return duration{&s.ColdAfter} },
		"Moves a large bitmap to a file under `dir` once it has not been written for this long, or when memory is short. 0 keeps all in memory."},
	{"cold-min-size", "64kb", 0, func(s *Settings) field { return size{&s.ColdMinSize, 0, maxInt} },
		"How much memory a bitmap must hold to be moved. One of 32 KiB or shorter never is."},
}}

// A duration is a number of seconds, or of another unit.
type duration struct{ p *time.Duration }

var durationUnits = map[string]time.Duration{
	"ms": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

func (f duration) takes() string { return "seconds, or a number and ms, s, m, h or d" }

func (f duration) get() string {
	if *f.p%time.Second != 0 {
		return strconv.FormatInt(f.p.Milliseconds(), 10) + "ms"
	}
	return strconv.FormatInt(int64(*f.p/time.Second), 10)
}

func (f duration) set(value string) error {
	suffix := strings.TrimLeft(value, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(value, suffix), 10, 64)
	unit := durationUnits[strings.ToLower(suffix)]
	if err != nil || unit == 0 || n > math.MaxInt64/int64(unit) {
		return errors.New("argument must be a number of seconds, or a duration such as 12h or 30d")
	}
	*f.p = time.Duration(n) * unit
	return nil
}
