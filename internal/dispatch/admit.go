package dispatch

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	errNoAuth     command.Error = "NOAUTH Authentication required."
	errStale      command.Error = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
	errMonitoring command.Error = "ERR Replica can't interact with the keyspace" // to Redis, a monitor is a kind of replica
)

// readConditions works out once what a whole run is subject to. A command that changes any of it runs alone.
func (s *Session) readConditions() {
	c, settings := s.host.Conditions(), s.settings.Get()
	if s.router != nil {
		c.Router = s.router
	}
	s.conditions, s.Observed, s.suspect = c, c.Observed, 0
	switch {
	case c.Router != nil, c.Loading, c.Stale, s.Monitoring, s.Subscribed, s.Guard != nil && s.Guard.Restricts(), s.NeedsAuth():
		s.suspect = anyCommand
	case c.WriteError != nil, s.store.Overfull():
		s.suspect = command.Write | command.DenyOOM
	}
	s.suspect |= s.Redirected
	s.slowFrom = math.MaxInt64
	if settings.SlowlogSlowerThan >= 0 {
		s.slowFrom = time.Duration(min(settings.SlowlogSlowerThan, math.MaxInt32)) * time.Microsecond
	}
	if settings.LatencyMonitorThreshold > 0 {
		s.slowFrom = min(s.slowFrom, time.Duration(min(settings.LatencyMonitorThreshold, math.MaxInt32))*time.Millisecond)
	}
}

// admit returns the reason, if any, why r may be neither run nor queued.
func (s *Session) admit(r *request, nested bool) error {
	switch {
	case r.err != nil:
		return r.err
	case nested:
		return s.admitNested(r)
	case r.flags&s.suspect == 0:
		return nil
	}
	return s.refusal(r)
}

func (s *Session) refusal(r *request) error {
	if r.flags&command.NoAuth == 0 && s.NeedsAuth() {
		return errNoAuth
	}
	origin := command.FromClient
	if s.InMulti {
		origin = command.FromMulti
	}
	refusal := s.Permit(r.command, r.args, origin)
	const usesData = command.Write | command.ReadOnly
	loading := r.flags&(usesData|command.NeedsData) != 0 && s.conditions.Loading
	if refusal == nil && s.conditions.Router != nil && !loading {
		if err := s.route(r); err != nil {
			return misrouted{err}
		}
	}
	switch {
	case refusal != nil:
		return refusal
	case r.flags&s.Redirected != 0 && s.conditions.Pause == NotPaused && s.store.Following():
		return s.redirection()
	case r.flags&command.DenyOOM != 0 && s.Tx.Mode != keyspace.Replay && !s.store.Following() && s.Tx.Full():
		return command.ErrOOM
	case loading:
		return command.ErrLoading
	case r.flags&command.Write != 0 && s.conditions.WriteError != nil:
		return s.conditions.WriteError
	case s.conditions.Stale && r.flags&(command.ReadOnly|command.NeedsData) != 0:
		return errStale
	case s.Monitoring && r.flags&(usesData|command.MayReplicate) != 0:
		return errMonitoring
	case s.Subscribed && !s.Reply.RESP3 && r.flags&command.WhileSubscribed == 0:
		return command.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET "+
			"are allowed in this context", r.command.FullName())
	}
	return nil
}

// redirection is Valkey's reply to a client that has asked to be sent to the primary. A paused server
// gives none, because in a failover the primary is not ready yet.
func (s *Session) redirection() error {
	primary := s.settings.Get().ReplicaOf
	if primary.Port == 0 { // REPLICAOF NO ONE is under way
		return command.Error("TRYAGAIN This server is becoming the primary")
	}
	return command.Errorf("REDIRECT %s:%d", primary.Host, primary.Port)
}

// admitNested is for a command of a transaction or script. One that began with room runs on past
// maxmemory, so that only one that would endanger the process is left half done.
func (s *Session) admitNested(r *request) error {
	if r.flags&command.Write != 0 { // others wait before they take their locks
		s.store.Budget.AwaitSnapshots()
	}
	origin := command.FromExec
	if s.InScript {
		origin = command.FromScript
	}
	switch refusal := s.Permit(r.command, r.args, origin); {
	case refusal != nil:
		return refusal
	case s.InScript:
		return s.script.admit(r)
	case r.flags&command.DenyOOM != 0:
		s.Tx.Settle()
		return s.Tx.Ask(memory.Transaction, 0)
	}
	return nil
}

// reject answers a command that never reached its handler, which dooms a transaction.
func (s *Session) reject(r *request, err error) {
	text := command.ErrorText(err)
	s.multi.aborted = s.InMulti
	if r.command != nil {
		r.command.CountRejection()
	}
	if r.flags&command.RunsQueue != 0 {
		s.endTransaction()
		if !errors.As(err, new(misrouted)) {
			text = "EXECABORT Transaction discarded because of: " + strings.TrimPrefix(text, "ERR ")
		}
	}
	s.replyError(r, text)
}

func isLarge(args [][]byte) bool { return encodedSize(args) >= memory.SmallAllocation }

// admitLarge asks for what a large write will take besides its data.
func (s *Session) admitLarge(r *request, l *keyspace.Locker) error {
	most := s.store.Budget.LongestElement()
	tooLong := r.flags&command.StoresElements != 0 && slices.ContainsFunc(r.args, func(arg []byte) bool { return len(arg) > most }) ||
		slices.ContainsFunc(r.keys, func(key keyspace.Key) bool { return len(key.Name) > most })
	if tooLong && r.flags&command.DenyOOM != 0 && l.Mode != keyspace.Replay {
		return command.Errorf("OOM a key or element may have at most %d bytes with this much memory", most)
	}
	return l.ReserveLog(r.args)
}
