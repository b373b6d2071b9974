package syntax

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

const (
	errTimeoutNegative command.Error = "ERR timeout is negative"
	errTimeoutRange    command.Error = "ERR timeout is out of range"
)

// Timeout reads a number of seconds. Zero means for ever, as more than a century does.
func Timeout(a *command.Args) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	seconds := Double(a, command.Error("ERR timeout is not a float or out of range"))
	switch millis := math.Ceil(seconds * 1000); {
	case millis < 0:
		a.Fail(errTimeoutNegative)
	case millis <= float64(century.Milliseconds()):
		return time.Duration(millis) * time.Millisecond
	case millis >= float64(math.MaxInt64-time.Now().UnixMilli()):
		a.Fail(errTimeoutRange)
	}
	return 0
}

// TimeoutMillis reads a number of milliseconds. More than a Duration can hold are as many as it can.
func TimeoutMillis(a *command.Args) time.Duration {
	switch millis := a.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR timeout is not an integer or out of range")); {
	case millis < 0:
		a.Fail(errTimeoutNegative)
	case millis > math.MaxInt64-time.Now().UnixMilli():
		a.Fail(errTimeoutRange)
	default:
		return time.Duration(min(millis, int64(math.MaxInt64/time.Millisecond))) * time.Millisecond
	}
	return 0
}
