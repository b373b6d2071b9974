package poll

import (
	"runtime"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
)

const (
	// maxBusyTime is how long a worker goes on looking for input before it rests. The scheduler
	// looks at the rest of the network only when it has nothing to run.
	maxBusyTime = 500 * time.Microsecond
	// maxIdle is how many workers are kept after many turns have waited at once.
	maxIdle = 256

	// pollForOneClient is a little more than a nearby client takes to send its next request.
	pollForOneClient = 60 * time.Microsecond
	// After oneClientTurns in a row, a client seems to have the server to itself.
	oneClientTurns = 4
	// maxBackoff bounds the cost of polling for slower clients: one try in so many turns.
	maxBackoff = 1024
)

func (l *Loop) callSpare() {
	if l.called {
		return
	}
	if l.called = true; l.idle > 0 {
		l.idle--
	} else {
		l.workers.Go(l.work)
	}
	l.call <- struct{}{}
}

func (l *Loop) work() {
	var room events
	for range l.call {
		l.mu.Lock()
		l.called = false
		for start := time.Now(); l.serveQueue() && time.Since(start) < maxBusyTime; {
			switch {
			case l.gatherAfter(runtime.Gosched, &room): // turns may have woken other goroutines
			case l.history.backoff == 0 && l.history.inARow >= oneClientTurns:
				if !l.gatherAfter(sched.Yield, &room) {
					l.poll(&room)
				}
				start = time.Now() // Yield has looked at the network
			}
		}
		surplus := l.idle == maxIdle
		l.idle = min(l.idle+1, maxIdle)
		if l.mu.Unlock(); surplus {
			return
		}
	}
}

// serveQueue gives turns until nobody is waiting, and reports whether it gave any.
func (l *Loop) serveQueue() (served bool) {
	for ; l.waiting() > 0; served = true {
		m := l.pop()
		othersQueued := l.waiting() > 0
		if othersQueued {
			l.callSpare()
		}
		if l.history.note(m); m.leaving {
			l.settle(m, Never)
			continue
		}
		l.mu.Unlock()
		next := m.client.Turn(othersQueued)
		l.mu.Lock()
		l.settle(m, next)
	}
	return served
}

// gatherAfter yields, and then gathers unless another goroutine just has.
func (l *Loop) gatherAfter(yield func(), room *events) bool {
	gathers := l.gathers
	l.mu.Unlock()
	yield()
	if l.mu.Lock(); l.gathers != gathers {
		return l.waiting() > 0
	}
	return l.gather(room)
}

// A history is what the latest turns say about the next.
type history struct {
	fd                   uintptr // of the latest
	inARow               int     // turns of that socket
	turns                int     // of all
	backoff, nextBackoff int     // turns until polling is tried again
}

func (p *history) note(m *member) {
	if p.fd != m.fd {
		p.fd, p.inARow = m.fd, 0
	}
	p.inARow, p.turns, p.backoff = p.inARow+1, p.turns+1, max(p.backoff-1, 0)
}

// poll waits for a lone client's input without sleeping, because waking a processor takes longer
// than most commands do. That saves two fifths of its round trip. It backs off when nothing comes.
func (l *Loop) poll(room *events) {
	p, turns := &l.history, l.history.turns
	for start := time.Now(); time.Since(start) < pollForOneClient; {
		if l.gather(room) || p.turns != turns {
			p.nextBackoff /= 2
			return
		}
	}
	p.nextBackoff = min(2*p.nextBackoff+1, maxBackoff)
	p.backoff = p.nextBackoff + 1
}
