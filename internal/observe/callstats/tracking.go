package callstats

import "sync"

// tracking tells apart the calls that were made while latency-tracking was on. It does its sums
// when the setting changes, so that calls cost the same either way.
type tracking struct {
	mu  sync.Mutex
	off bool
	// settled has the calls that were made in the other state than the present one.
	settled histogram
}

// SetTracking says whether further calls count in Tracked. At first they do.
func (c *Counter) SetTracking(on bool) {
	t := &c.tracking
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.off == on {
		t.settled, t.off = c.inPresentState(), !on
	}
}

func (c *Counter) inPresentState() histogram {
	calls := c.sum()
	calls.add(&c.tracking.settled, -1)
	return calls
}

// Tracked is Stats for the calls that were made while tracking was on.
func (c *Counter) Tracked() Stats {
	c.tracking.mu.Lock()
	defer c.tracking.mu.Unlock()
	if c.tracking.off {
		return c.describe(c.tracking.settled)
	}
	return c.describe(c.inPresentState())
}
