package crowd

import (
	"runtime"
	"time"

	"github.com/bitloom/bitloom/internal/sched"
)

const (
	// maxRounds is how often a worker looks for more input before it rests. The scheduler
	// looks at the rest of the network only when it has nothing to run.
	maxRounds = 8
	// maxIdle is how many workers are kept after many turns have waited at once.
	maxIdle = 256

	// pollFor is a little more than a nearby client takes to send its next request.
	pollFor = 60 * time.Microsecond
	// maxRest bounds the cost of polling for a slower client: one try in so many turns.
	maxRest = 1024
)

func (c *Crowd) callSpare() {
	if c.called {
		return
	}
	if c.called = true; c.idle > 0 {
		c.idle--
	} else {
		c.workers.Go(c.work)
	}
	c.call <- struct{}{}
}

func (c *Crowd) work() {
	var room events
	for range c.call {
		c.mu.Lock()
		c.called = false
		for round := 1; c.serveQueue() && round < maxRounds; round++ {
			if c.gatherAfter(runtime.Gosched, &room) { // turns may have woken other goroutines
				continue
			}
			if c.pollForLoner(&room) {
				round = 0
			}
		}
		surplus := c.idle == maxIdle
		c.idle = min(c.idle+1, maxIdle)
		if c.mu.Unlock(); surplus {
			return
		}
	}
}

// serveQueue gives turns until nobody is waiting, and reports whether it gave any.
func (c *Crowd) serveQueue() (served bool) {
	for ; c.waiting() > 0; served = true {
		m := c.pop()
		crowded := c.waiting() > 0
		if crowded {
			c.callSpare()
		}
		if c.lone.note(m); m.leaving {
			c.settle(m, Never)
			continue
		}
		c.mu.Unlock()
		next := m.turn(m.fd, crowded)
		c.mu.Lock()
		c.settle(m, next)
	}
	return served
}

func (c *Crowd) gatherAfter(yield func(), room *events) bool {
	c.mu.Unlock()
	yield()
	c.mu.Lock()
	return c.gather(room)
}

// A loner is the socket of the latest turn.
type loner struct {
	fd             uintptr
	turns          int // of all sockets
	rest, nextRest int // turns until polling is tried again
}

func (l *loner) note(m *member) {
	if l.turns++; l.fd != m.fd {
		l.fd, l.rest = m.fd, max(l.rest, 4) // among a few, two turns in a row are chance
	} else if l.rest > 0 {
		l.rest--
	}
}

// pollForLoner waits without sleeping while one client has the server to itself and comes
// straight back, because waking a processor takes longer than most commands do.
func (c *Crowd) pollForLoner(room *events) (found bool) {
	l := &c.lone
	if l.rest > 0 {
		return false
	}
	turns := l.turns
	found = c.gatherAfter(sched.Yield, room)
	for start := time.Now(); !found && l.turns == turns && time.Since(start) < pollFor; {
		found = c.gather(room)
	}
	if found || l.turns != turns {
		l.nextRest /= 2
	} else {
		l.nextRest = min(2*l.nextRest+1, maxRest)
		l.rest = l.nextRest + 1
	}
	return found
}
