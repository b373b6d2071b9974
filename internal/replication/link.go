package replication

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// Attempts to connect are spaced out while they fail, and far more so after a full copy or
// for lack of memory.
const (
	firstDelay     = 50 * time.Millisecond
	maxDelay       = time.Second
	maxCostlyDelay = time.Minute
	// settledAfter is how long a link must have lasted for its loss to start the delays afresh.
	settledAfter = 10 * time.Second
)

// A haltError is a failure that another attempt would only repeat.
type haltError struct{ error }

// A link is a replica's effort to follow one primary, over as many connections as it takes.
type link struct {
	*Node
	primary config.Address
	stop    func()

	heard, received atomic.Int64 // Unix nanoseconds; bytes on this connection
	saved           <-chan struct{}
	// The old data must give way to a full copy, because both have been found not to fit.
	cramped bool

	// These need mu.
	state    LinkState
	cause    error
	cameUp   time.Time
	attempts int64
	Standing
}

func (l *link) run(ctx context.Context) {
	defer l.awaitSaved() // a promoted replica must have its data on disk before it takes writes
	for delay := firstDelay; l.state != Halted; {
		c, before := &connection{link: l}, l.backlog.End()
		err := c.follow(ctx)
		if ctx.Err() != nil {
			l.enter(Waiting, nil)
			return
		}
		l.fail(err)
		l.linkFailed(err)
		costly := c.copied || errors.Is(err, memory.ErrFull)
		if !c.upSince.IsZero() && (time.Since(c.upSince) > settledAfter || !costly && l.backlog.End() > before) {
			delay = firstDelay
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
			delay = min(2*delay, either(costly, maxCostlyDelay, maxDelay))
		}
	}
}

func (l *link) awaitSaved() {
	if l.saved != nil {
		<-l.saved
	}
}

// fail logs a cause only when it changes, so that a primary that is away does not fill the log.
func (l *link) fail(err error) {
	if _, halts := errors.AsType[haltError](err); halts {
		l.Log.Error("Replication has stopped until the next REPLICAOF", "primary", l.primary, "cause", err)
		l.enter(Halted, err)
		return
	}
	if l.cause == nil || l.cause.Error() != err.Error() {
		l.Log.Warn("The link to the primary is down", "primary", l.primary, "cause", err)
	}
	l.enter(Waiting, err)
}

func (l *link) enter(state LinkState, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if state == Connecting {
		l.attempts, l.allAttempts = l.attempts+1, l.allAttempts+1
	}
	if state == Up {
		l.cameUp, l.Downtime, l.DownSince, l.Unfit = time.Now(), l.downtime(), time.Time{}, false
	} else if l.state == Up {
		l.DownSince = time.Now()
	}
	l.state, l.cause, l.Unfit = state, cause, l.Unfit || state == Halted
	l.linkUp.Store(state == Up)
}

// diverged halts the link after commands have been applied in part.
func (l *link) diverged(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.linkUp.Store(false)
	l.Unfit = true
	l.forget()
	return haltError{cause}
}

// survive turns a bug into a halt, which costs the link and not everyone's data.
func (l *link) survive(err *error) {
	if fault := recover(); fault != nil {
		l.Log.Error("A fault in the link to the primary", "fault", fault, "stack", string(debug.Stack()))
		*err = l.diverged(fmt.Errorf("a fault: %v", fault))
	}
}
