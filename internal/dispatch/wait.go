package dispatch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// There is one way to wait. A request that cannot run yet parks its session, which holds no lock
// and needs no goroutine. When the wait ends, the Host is woken and calls Continue.

// waitCost is about what waiting for a key holds, besides its name.
const waitCost = 320

var (
	// ErrTimedOut ends a wait that has reached its deadline, or that CLIENT UNBLOCK has made to look so.
	ErrTimedOut = errors.New("timed out")
	errServed   = errors.New("another client's write has run the command")
)

// ErrDemoted is a connection's last reply, as in Redis, so that its client looks for the new primary.
const ErrDemoted command.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"

// A cause is why a session is parked.
type cause uint8

const (
	notParked cause = iota
	delayed         // a key is being computed, which no client can tell
	paused
	blocked // by its own command
)

type parking struct {
	// These are for the session's goroutine.
	wake   func()
	active bool // until resume
	took   time.Duration
	memory memory.Buffer
	served []*Session // others', to be woken after unlocking

	// Whoever holds the shards may use these.
	waiter  keyspace.Waiter
	request *request
	shards  keyspace.Shards

	held    atomic.Bool // counted in HeldWaiters
	woken   atomic.Bool
	mu      sync.Mutex
	cause   cause // notParked once the wait has ended
	wait    command.Wait
	outcome error // nil to run the request again
	timer   *time.Timer
	stop    func() bool
}

// Parked reports whether the session waits, so that Continue would do nothing.
func (s *Session) Parked() bool { return s.parking.active && !s.parking.woken.Load() }

// Waiting reports whether the session has been Parked since it last made progress. Until
// it has, another client may write to Reply, whose earlier bytes have gone to its Sink.
func (s *Session) Waiting() bool { return s.parking.active }

// Blocked reports whether a command or a pause holds the client. Any goroutine may ask.
func (s *Session) Blocked() bool {
	s.parking.mu.Lock()
	defer s.parking.mu.Unlock()
	return s.parking.cause >= paused
}

// Unblock ends the wait of a blocking command, with ErrTimedOut or an error to reply with, and
// reports whether there was one. Any goroutine may call it.
func (s *Session) Unblock(reason error) bool {
	return s.endWait(reason, func(p *parking) bool { return p.cause == blocked })
}

func (s *Session) endWait(outcome error, applies func(*parking) bool) bool {
	p := &s.parking
	p.mu.Lock()
	ends := p.cause != notParked && applies(p)
	if ends {
		p.cause, p.outcome = notParked, outcome
	}
	p.mu.Unlock()
	if ends {
		s.wakeUp()
	}
	return ends
}

func (s *Session) wakeUp() {
	s.parking.woken.Store(true)
	s.parking.wake()
}

// These three may come too late for the wait that they were set for.

func (s *Session) onDeadline() {
	s.endWait(ErrTimedOut, func(p *parking) bool { return hasCome(p.wait.Deadline) })
	s.endWait(nil, func(p *parking) bool { return hasCome(p.wait.Retry) })
}

func (s *Session) onKeyGone() {
	s.endWait(nil, func(p *parking) bool { return p.wait.NeedsKeys })
}

func (s *Session) onEvent() {
	s.endWait(nil, func(p *parking) bool { return p.wait.Until != nil && p.wait.Until.Err() != nil })
}

func hasCome(t time.Time) bool { return !t.IsZero() && time.Until(t) <= 0 }

// alarmOf returns the first time that matters to a wait, or zero if none does.
func alarmOf(w *command.Wait) time.Time {
	if w.Deadline.IsZero() || !w.Retry.IsZero() && w.Retry.Before(w.Deadline) {
		return w.Retry
	}
	return w.Deadline
}

// park begins a wait. A session that cannot be woken, such as a replay's, sits it out.
func (s *Session) park(w command.Wait, why cause) {
	p := &s.parking
	if !s.CanWait {
		<-w.Until.Done()
		return
	}
	s.Reply.Seal()
	p.active = true
	p.woken.Store(false)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wait, p.cause = w, why
	if w.Until != nil {
		p.stop = context.AfterFunc(w.Until, s.onEvent)
	}
	switch alarm := alarmOf(&w); {
	case alarm.IsZero():
	case p.timer == nil:
		p.timer = time.AfterFunc(time.Until(alarm), s.onDeadline)
	default:
		p.timer.Reset(time.Until(alarm))
	}
}

// block parks the session for the Wait of its command, whose shards are still held.
func (s *Session) block(r *request, took time.Duration) {
	p, w := &s.parking, s.call.Waiting()
	p.took, p.waiter.Ready, p.request, s.Last = took, w.Ready, r, r.command
	r.first = nil // another Locker may run it
	if r.deadline == nil {
		r.deadline = new(w.Deadline)
	}
	w.Deadline = *r.deadline
	size := 0
	for _, key := range w.Keys {
		size += waitCost + len(key.Name)
	}
	err := p.memory.Resize(size)
	p.waiter.KeyGone = nil
	if w.NeedsKeys {
		p.waiter.KeyGone = func() { go s.onKeyGone() } // the caller may be serving this session, and so hold its mutex
	}
	if len(w.Keys) > 0 {
		p.shards = s.shardsOf(r)
		s.Tx.Enqueue(&p.waiter, w.Keys)
	}
	s.park(w, blocked)
	if r.flags&command.ReadOnly == 0 && s.store.Following() { // only reads block on a replica, and it may just have become one
		err = ErrDemoted
	}
	if err != nil {
		s.Unblock(err)
	}
}

// unpark undoes park, and returns how the wait ended.
func (s *Session) unpark() (w command.Wait, outcome error) {
	p := &s.parking
	if !p.active {
		return w, nil
	}
	p.mu.Lock()
	w, outcome = p.wait, p.outcome
	p.active, p.cause, p.wait, p.outcome = false, notParked, command.Wait{}, nil
	p.mu.Unlock()
	if !alarmOf(&w).IsZero() {
		p.timer.Stop()
	}
	if w.Until != nil {
		p.stop()
	}
	if w.Cancel != nil {
		w.Cancel()
	}
	if len(w.Keys) > 0 && !errors.Is(outcome, errServed) {
		s.Tx.Lock(p.shards)
		s.Tx.Dequeue(&p.waiter)
		s.Tx.Unlock()
	}
	p.memory.Clear()
	return w, outcome
}

// resume acts on the end of a wait, and returns 1 if the request is over.
func (s *Session) resume(r *request) (done int) {
	w, outcome := s.unpark()
	timedOut := errors.Is(outcome, ErrTimedOut)
	switch {
	case w.Then != nil && (outcome == nil || timedOut):
		if err := w.Then(&s.call, timedOut); err != nil && s.fail(r, err) {
			s.block(r, s.parking.took)
			return 0
		}
	case outcome == nil:
		return 0
	case timedOut:
		s.Reply.NullArray()
	case errors.Is(outcome, context.Canceled):
		s.Closing = true
	case !errors.Is(outcome, errServed):
		s.fail(r, outcome)
		s.Closing = errors.Is(outcome, ErrDemoted)
	}
	s.releaseHold()
	wrote := s.Wrote || w.Then != nil || errors.Is(outcome, errServed) // a wait that came to nothing has changed nothing
	s.account(r, s.parking.took)
	s.Wrote = s.Wrote && wrote
	return 1
}

// serveWaiters runs the commands that wait for what s has just written, under the locks of s.
func (s *Session) serveWaiters(writer *request) {
	paused := writer.flags&command.AllShards != 0 && s.host.Conditions().Pause != NotPaused // by the same transaction
	for waiter := range s.Tx.ReadyWaiters {
		if other := waiter.Owner.(*Session); paused {
			other.retryAfter(s.host.PauseEnd().Until)
		} else {
			s.serve(other)
		}
	}
}

// retryAfter leaves a waiter in its queues, where it can still time out. Other clients' writes wait until it has retried.
func (s *Session) retryAfter(event context.Context) {
	p := &s.parking
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cause == blocked && p.wait.Until == nil {
		p.wait.Until, p.stop = event, context.AfterFunc(event, s.onEvent)
		if !p.held.Swap(true) {
			s.store.HeldWaiters.Add()
		}
	}
}

func (s *Session) releaseHold() {
	if s.parking.held.Load() && s.parking.held.Swap(false) {
		s.store.HeldWaiters.Done()
	}
}

func (s *Session) serve(other *Session) {
	p, l := &other.parking, s.Tx
	l.Extend(p.shards)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cause != blocked {
		return
	}
	r, outcome := p.request, context.Canceled
	defer func(db int, origin any, mode keyspace.Mode) {
		l.DB, l.Origin, l.Mode, other.call.Tx = db, origin, mode, &other.Tx.Tx
		if !errors.Is(outcome, command.ErrWait) {
			l.Dequeue(&p.waiter)
			p.cause, p.outcome, s.parking.served = notParked, outcome, append(s.parking.served, other)
		}
		if cause := recover(); cause != nil && other.host.Fault(cause, true) {
			panic(cause) // the writer's own changes go with it
		} else if cause != nil {
			l.End(nil)
		}
	}(l.DB, l.Origin, l.Mode)
	l.DB, l.Origin, other.call.Tx = other.Tx.DB, other.Tx.Origin, &l.Tx
	if l.Mode == keyspace.Replay { // a primary's write has woken a client's read
		l.Mode = keyspace.Frozen
	}
	other.host.SetReplyDue(true)
	switch {
	case other.host.Gone(): // whatever is popped for it would be lost
	case other.Permit(r.command, r.args, command.AsQuestion) != nil:
		outcome = nil // so that it is refused in the usual way
	case other.execute(r, l):
		outcome = command.ErrWait
		other.host.SetReplyDue(false)
	default:
		outcome = errServed
	}
}

func (s *Session) wakeServed() {
	for _, other := range s.parking.served {
		other.wakeUp()
	}
	clear(s.parking.served)
	s.parking.served = s.parking.served[:0]
}
