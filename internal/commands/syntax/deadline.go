package syntax

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// A TimeUnit is one of the four ways in which commands spell a deadline.
type TimeUnit struct {
	Millis   int64 // in one unit
	Absolute bool  // counted from the Unix epoch rather than from now
}

// The units of EX, PX, EXAT and PXAT.
var (
	Seconds     = TimeUnit{1000, false}
	Millis      = TimeUnit{1, false}
	UnixSeconds = TimeUnit{1000, true}
	UnixMillis  = TimeUnit{1, true}
)

// ParseUnit reads the next argument only if it is EX, PX, EXAT or PXAT.
func ParseUnit(a *command.Args) (unit TimeUnit, ok bool) {
	switch {
	case a.Word("EX"):
		return Seconds, true
	case a.Word("PX"):
		return Millis, true
	case a.Word("EXAT"):
		return UnixSeconds, true
	case a.Word("PXAT"):
		return UnixMillis, true
	}
	return unit, false
}

// Deadline converts a number of units to Unix milliseconds.
func Deadline(c *command.Call, time []byte, unit TimeUnit) (int64, error) {
	return deadline(c, time, unit, math.MinInt64/unit.Millis)
}

// PositiveDeadline is Deadline for options such as EX, which refuse zero and less.
func PositiveDeadline(c *command.Call, time []byte, unit TimeUnit) (int64, error) {
	return deadline(c, time, unit, 1)
}

func deadline(c *command.Call, time []byte, unit TimeUnit, least int64) (int64, error) {
	n, ok := resp.ParseInt(time)
	if !ok {
		return 0, command.ErrNotInteger
	}
	var base int64
	if !unit.Absolute {
		base = c.Tx.Now()
	}
	if n < least || n > (math.MaxInt64-base)/unit.Millis {
		return 0, command.Errorf("ERR invalid expire time in '%s' command", c.Command.Name)
	}
	return base + n*unit.Millis, nil
}

// An ExpireCondition is the options that make a new deadline depend on the old one.
type ExpireCondition struct{ NX, XX, GT, LT bool }

// Parse reads the next argument only if it is one of the options.
func (e *ExpireCondition) Parse(a *command.Args) bool {
	switch {
	case a.Word("NX"):
		e.NX = true
	case a.Word("XX"):
		e.XX = true
	case a.Word("GT"):
		e.GT = true
	case a.Word("LT"):
		e.LT = true
	default:
		return false
	}
	return true
}

// Allows reports whether deadline may replace current, where zero means never.
func (e ExpireCondition) Allows(current, deadline int64) bool {
	if current == 0 {
		return !e.XX && !e.GT
	}
	return !e.NX && (!e.GT || deadline > current) && (!e.LT || deadline < current)
}
