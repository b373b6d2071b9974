// Package clock times short work, such as one command, for a fraction of what time.Now costs.
package clock

import "time"

// Ticks are a reading of the processor's own counter, where that is cheap to read.
type Ticks int64

// Since returns the time from an earlier reading to t. Cores may differ by a few ticks, so it is never negative.
func (t Ticks) Since(earlier Ticks) time.Duration {
	return time.Duration(float64(max(t-earlier, 0)) * nanosecondsPerTick)
}

var nanosecondsPerTick = calibrate()

// calibrate is right to about one part in a thousand.
func calibrate() float64 {
	const span = 200 * time.Microsecond
	first, start := readBoth()
	for time.Since(start) < span {
		continue
	}
	last, end := readBoth()
	return float64(end.Sub(start)) / float64(last-first)
}

// readBoth keeps the closest of a few pairs of readings, since the thread may be interrupted.
func readBoth() (ticks Ticks, at time.Time) {
	var closest Ticks
	for i := range 8 {
		before, now, after := Now(), time.Now(), Now()
		if i == 0 || after-before < closest {
			closest, ticks, at = after-before, before, now
		}
	}
	return ticks, at
}
