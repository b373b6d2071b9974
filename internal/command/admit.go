package command

import (
	"strings"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	errNoAuth     Error = "NOAUTH Authentication required."
	errStale      Error = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
	errMonitoring Error = "ERR Replica can't interact with the keyspace" // to Redis, a monitor is a kind of replica
	// ErrLoading refuses a command until the data is there.
	ErrLoading Error = "LOADING Redis is loading the dataset in memory"
)

// admit returns the reason, if any, why r may be neither run nor queued. A
// transaction that began with room runs on into the budget's slack, so that only one
// that would endanger the process is left half done.
func (s *Session) admit(r *request, queued bool) error {
	switch {
	case r.err != nil:
		return r.err
	case !queued && r.flags&NoAuth == 0 && s.NeedsAuth():
		return errNoAuth
	}
	if queued && r.flags&Write != 0 { // others wait before they take their locks
		s.store.Budget.AwaitSnapshots()
	}
	switch refusal := s.Permit(r.command, r.args, s.origin(queued)); {
	case refusal != nil:
		return refusal
	case s.InScript():
		return s.script.admit(r)
	case queued:
		if r.flags&DenyOOM != 0 {
			s.Tx.Settle()
			return s.Tx.Ask(memory.Transaction, 0)
		}
	case r.flags&DenyOOM != 0 && s.store.Full() && s.Tx.Mode != keyspace.Replay && !s.store.Following():
		return ErrOOM
	case r.flags&(Write|ReadOnly|NeedsData) != 0 && s.conditions.Loading:
		return ErrLoading
	case r.flags&Write != 0 && s.conditions.WriteError != nil:
		return s.conditions.WriteError
	case s.conditions.Stale && r.flags&(ReadOnly|NeedsData) != 0:
		return errStale
	case s.Monitoring && r.flags&(Write|ReadOnly|MayReplicate) != 0:
		return errMonitoring
	case s.Subscribed && !s.Reply.RESP3 && r.flags&WhileSubscribed == 0:
		return Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET "+
			"are allowed in this context", r.command.fullName)
	}
	return nil
}

// reject answers a command that never reached its handler, which dooms a transaction.
func (s *Session) reject(r *request, err error) {
	text := ErrorText(err)
	s.multi.aborted = s.multi.open
	if r.command != nil {
		r.command.stats.rejected.Add(1)
	}
	if r.flags&runsQueue != 0 {
		s.endTransaction()
		text = "EXECABORT Transaction discarded because of: " + strings.TrimPrefix(text, "ERR ")
	}
	s.replyError(r, text)
}
