package poll

import (
	"runtime"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
)

const (
	// maxShift is how long a worker goes on looking for input before it rests. The scheduler
	// looks at the rest of the network only when it has nothing to run.
	maxShift = 500 * time.Microsecond
	// maxIdle is how many workers are kept after many turns have waited at once.
	maxIdle = 256

	// pollForAny is about what going to sleep and being woken costs.
	pollForAny = 10 * time.Microsecond
	// pollForLoner is a little more than a nearby client takes to send its next request.
	pollForLoner = 60 * time.Microsecond
	// loneTurns in a row are no chance.
	loneTurns = 4
	// maxRest bounds the cost of polling for slower clients: one try in so many turns.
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
		for start := time.Now(); c.serveQueue() && time.Since(start) < maxShift; {
			switch {
			case c.gatherAfter(runtime.Gosched, &room): // turns may have woken other goroutines
			case c.pace.rest > 0:
			case c.pace.inARow < loneTurns:
				c.poll(pollForAny, &room)
			default:
				if !c.gatherAfter(sched.Yield, &room) {
					c.poll(pollForLoner, &room)
				}
				start = time.Now() // Yield has looked at the network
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
		if c.pace.note(m); m.leaving {
			c.settle(m, Never)
			continue
		}
		c.mu.Unlock()
		next := m.client.Turn(crowded)
		c.mu.Lock()
		c.settle(m, next)
	}
	return served
}

// gatherAfter yields, and then gathers unless another goroutine just has.
func (c *Crowd) gatherAfter(yield func(), room *events) bool {
	gathers := c.gathers
	c.mu.Unlock()
	yield()
	if c.mu.Lock(); c.gathers != gathers {
		return c.waiting() > 0
	}
	return c.gather(room)
}

// A pace is what the latest turns say about the next.
type pace struct {
	fd             uintptr // of the latest
	inARow         int     // turns of that socket
	turns          int     // of all
	rest, nextRest int     // turns until polling is tried again
}

func (p *pace) note(m *member) {
	if p.fd != m.fd {
		p.fd, p.inARow = m.fd, 0
	}
	p.inARow, p.turns, p.rest = p.inARow+1, p.turns+1, max(p.rest-1, 0)
}

// poll waits for input without sleeping, because waking a processor takes longer than
// most commands do. It backs off when that does not pay.
func (c *Crowd) poll(patience time.Duration, room *events) {
	p, turns := &c.pace, c.pace.turns
	for start := time.Now(); time.Since(start) < patience; {
		if c.gather(room) || p.turns != turns {
			p.nextRest /= 2
			return
		}
	}
	p.nextRest = min(2*p.nextRest+1, maxRest)
	p.rest = p.nextRest + 1
}
