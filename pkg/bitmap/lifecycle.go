package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// A Lifecycle sorts the ids of one period, and those that it has lost.
type Lifecycle struct {
	New         int // in no earlier period
	Retained    int // in the previous period too
	Resurrected int // the period's other ids
	Dormant     int // in the previous period and not in this one
}

// A period's Lifecycle follows from three counts, and those of the period before.
const (
	activePlace = iota
	seenPlace
	retainedPlace
	lifecyclePlaces
)

// Lifecycle sorts the ids of each period.
func (t Timeline) Lifecycle() Sweep[[]Lifecycle] {
	q := question{rows: t.periods(0), rooms: 4, start: func() func(*column) { return countLifecycle }}
	q.counts, q.passes, q.passesPerMask = lifecyclePlaces*len(q.rows), 2*len(q.rows), lifecyclePlaces*len(q.rows)
	q.derived = len(q.rows)
	return newSweep(t, q, func(counts []int) []Lifecycle {
		periods, before := make([]Lifecycle, len(q.rows)), make([]int, lifecyclePlaces)
		for i := range periods {
			now := counts[i*lifecyclePlaces:]
			added, retained := now[seenPlace]-before[seenPlace], now[retainedPlace]
			periods[i] = Lifecycle{added, retained, now[activePlace] - added - retained, before[activePlace] - retained}
			before = now
		}
		return periods
	})
}

func countLifecycle(c *column) {
	const seenRoom, retainedRoom = 2, 3
	previous, seen := c.empty(), c.empty()
	for period := range c.rows {
		active, places := c.read(period, period%2), period*lifecyclePlaces
		seen = c.combine(seenRoom, simd.Or, seen, active)
		c.add(places+activePlace, active)
		c.add(places+seenPlace, seen)
		c.add(places+retainedPlace, c.combine(retainedRoom, simd.And, active, previous))
		previous = active
	}
}
