package command

import (
	"errors"
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// waitCost is about what waiting for a key holds, besides its name.
const waitCost = 320

const (
	errTimeoutNegative Error = "ERR timeout is negative"
	errTimeoutRange    Error = "ERR timeout is out of range"
)

// ErrTimedOut ends a suspension that has reached its deadline, or that CLIENT UNBLOCK
// has made to look so.
var ErrTimedOut = errors.New("timed out")

// A Suspender is a Host whose commands may block.
type Suspender interface {
	// A Retrier's Retry must call Unblock.
	keyspace.Retrier
	// Suspend sends the replies so far and waits, as a blocked client, to receive from
	// ready. Otherwise it returns ErrTimedOut or an error to reply with, unless it
	// has set Closing. A zero deadline is none. No shard may be held.
	Suspend(ready <-chan struct{}, deadline time.Time) error
}

// Timeout reads a number of seconds. Zero means for ever, as more than a century does.
func (a *Args) Timeout() time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	seconds := a.Double(Error("ERR timeout is not a float or out of range"))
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
func (a *Args) TimeoutMillis() time.Duration {
	switch millis := a.IntIn(math.MinInt64, math.MaxInt64, Error("ERR timeout is not an integer or out of range")); {
	case millis < 0:
		a.Fail(errTimeoutNegative)
	case millis > math.MaxInt64-time.Now().UnixMilli():
		a.Fail(errTimeoutRange)
	default:
		return time.Duration(min(millis, int64(math.MaxInt64/time.Millisecond))) * time.Millisecond
	}
	return 0
}

// MayBlock reports whether the command may wait. If so, the Host is a Suspender.
func (c *Call) MayBlock() bool {
	_, suspends := c.Session.Host.(Suspender)
	return suspends && !c.Session.InTransaction() && !c.Replaying()
}

// A blockage is the state of a session whose command waits for keys.
type blockage struct {
	active   bool // the latest run of the handler ended in Block
	deadline time.Time
	took     time.Duration // by the first run
	memory   memory.Buffer
}

// Block is what a handler returns, having changed and written nothing, when none of
// the keys exists. It is run again once one of them holds the named type, and should
// then journal itself in a form that does not block. The reply is a null array if
// the first run's timeout passes, or at once if the command may not block.
func (c *Call) Block(typeName string, keys []keyspace.Key, timeout time.Duration) error {
	if !c.MayBlock() {
		c.Reply.NullArray()
		return nil
	}
	b := &c.Session.blocked
	if !c.Tx.Waiting() {
		size := 0
		for _, key := range keys {
			size += waitCost + len(key.Name)
		}
		if err := b.memory.Resize(size); err != nil {
			return err
		}
		if b.deadline = (time.Time{}); timeout > 0 {
			b.deadline = processStart.Add(sinceStart() + timeout)
		}
		c.Tx.Wait(typeName, keys, c.Session.Host.(Suspender))
	}
	b.active = true
	return nil
}

// Blocked reports whether Run or Continue has stopped at a command that waits for keys.
// The Host must then lend the Tx, and leave the commands valid.
func (s *Session) Blocked() bool { return s.blocked.active }

// Deadline is when the command that is Blocked should time out. The zero time is never.
func (s *Session) Deadline() time.Time { return s.blocked.deadline }

// interrupted reports whether the next command must wait: either for this one, or for
// the clients that this one has something for.
func (s *Session) interrupted() bool { return s.blocked.active || s.Tx.HasReady() }

// Unblock ends the command that is Blocked with ErrTimedOut or an error to reply with.
// Given neither, it tries the command again, which may stay Blocked.
func (s *Session) Unblock(reason error) {
	r, done := &s.unfinished[0], 1
	switch {
	case s.Closing:
	case errors.Is(reason, ErrTimedOut):
		s.countBlocked(r)
		s.Reply.NullArray()
	case reason != nil:
		s.countBlocked(r)
		r.command.stats.failed.Add(1)
		s.replyError(r, ErrorText(reason))
	case !s.retry(r):
		done = 0 // Continue waits out the pause, and runs it afresh
	case s.blocked.active:
		return
	}
	s.stopWaiting()
	s.finish(done)
}

// retry runs a blocked command again, unless writes are paused. MONITOR has seen it already.
func (s *Session) retry(r *request) (ran bool) {
	s.lockFirst(r)
	defer s.Tx.Unlock()
	if s.conditions = s.Host.Conditions(); s.conditions.Pause != NotPaused {
		return false
	}
	s.blocked.active, s.conditions.Observed = false, false
	if err := s.admit(r, false); err != nil {
		s.reject(r, err)
	} else if s.execute(r); !s.blocked.active {
		s.countBlocked(r)
		s.Wrote = true
	}
	return true
}

func (s *Session) countBlocked(r *request) { r.command.stats.add(s.blocked.took) }

func (s *Session) stopWaiting() {
	if b := &s.blocked; s.Tx.Waiting() {
		s.Tx.StopWaiting()
		b.memory.Clear()
		b.active = false
	}
}
