package dispatch

import (
	"github.com/bitloom/bitloom/internal/command"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// Transactions is MULTI and its companions, which are part of the dispatcher.
var Transactions = command.Family{Group: "transactions", ACL: "transaction", Commands: []command.Command{
	{Name: "multi", Arity: 1, Flags: command.Fast | command.Immediate | command.AllowBusy, Run: multi,
		Summary: "Starts queueing commands."},
	{Name: "exec", Arity: 1, Flags: command.SkipSlowLog | command.Immediate | command.RunsQueue, Run: exec,
		Summary: "Runs the queued commands as one, unless a watched key changed."},
	{Name: "discard", Arity: 1, Flags: command.Fast | command.Immediate | command.Alone | command.AllowBusy, Run: discard,
		Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: command.Fast | command.Immediate | command.NeedsData, Keys: command.AllKeys, Use: command.Inspects, Run: watch,
		Syntax: "key [key ...]", Summary: "Makes the next EXEC depend on keys staying as they are."},
	{Name: "unwatch", Arity: 1, Flags: command.Fast | command.Alone | command.NoScript | command.AllowBusy, Run: unwatch,
		Summary: "Forgets the watched keys."},
}}

// watchCost is about what a watched key holds, besides its name twice.
const watchCost = 256

// A transaction is a session's state from WATCH or MULTI until EXEC.
type transaction struct {
	queue
	aborted  bool
	spillErr error
	watched  int
	watch    keyspace.Watch
	memory   memory.Buffer
}

// A TransactionInfo is what CLIENT LIST shows of a transaction.
type TransactionInfo struct {
	Queued  int // -1 outside MULTI
	Watched int
	Memory  int
}

// Transaction describes the session's transaction.
func (s *Session) Transaction() TransactionInfo {
	info := TransactionInfo{-1, s.multi.watched, s.multi.memory.Size()}
	if s.InMulti {
		info.Queued = s.multi.count
	}
	return info
}

func multi(c *command.Call) error {
	if c.Session.InMulti {
		return command.Error("ERR MULTI calls can not be nested")
	}
	c.Session.InMulti = true
	c.Reply.OK()
	return nil
}

func discard(c *command.Call) error {
	if !c.Session.InMulti {
		return command.Error("ERR DISCARD without MULTI")
	}
	sessionOf(c).endTransaction()
	c.Reply.OK()
	return nil
}

func watch(c *command.Call) error {
	s, t := sessionOf(c), &sessionOf(c).multi
	if s.InMulti {
		return command.Error("ERR WATCH inside MULTI is not allowed")
	}
	cost := func(name []byte) int { return watchCost + 2*len(name) }
	size := t.memory.Size()
	for _, name := range c.Args.All()[1:] {
		size += cost(name)
	}
	if err := t.memory.Resize(size); err != nil {
		return err
	}
	for c.Args.More() {
		if key := c.Args.Key(); s.Tx.Watch(&t.watch, key) {
			t.watched++
		} else {
			t.memory.Release(cost(key.Name))
		}
	}
	c.Reply.OK()
	return nil
}

func unwatch(c *command.Call) error {
	if !c.Session.InMulti { // inside EXEC, nothing is watched any more
		sessionOf(c).endTransaction()
	}
	c.Reply.OK()
	return nil
}

func (s *Session) endTransaction() {
	t := &s.multi
	if t.watched > 0 {
		s.Tx.Unwatch(&t.watch)
	}
	kept := 0 // the first piece serves the next transaction, if it is small
	if len(t.pieces) == 1 && cap(t.pieces[0]) <= minPiece {
		t.pieces[0], kept = t.pieces[0][:0], cap(t.pieces[0])
		t.queue = queue{pieces: t.pieces, window: t.window}
	} else {
		t.queue = queue{}
	}
	if t.memory.Size() != kept {
		t.memory.Release(t.memory.Size() - kept)
	}
	s.InMulti, t.aborted, t.spillErr, t.watched = false, false, nil, 0
}

// exec finds the shards of its queue and of its watched keys locked.
func exec(c *command.Call) error {
	s, t := sessionOf(c), &sessionOf(c).multi
	if !s.InMulti {
		return command.Error("ERR EXEC without MULTI")
	}
	defer s.endTransaction()
	switch {
	case t.aborted:
		return command.Error("EXECABORT Transaction discarded because of previous errors.")
	case t.spillErr != nil, t.flags&command.DenyOOM != 0 && s.Tx.Ask(memory.Loan, s.queueCost()) != nil:
		return "EXECABORT Transaction discarded because of: " + command.ErrOOM
	case t.watched > 0 && !s.Tx.Unwatch(&t.watch):
		s.Reply.NullArray()
	default:
		s.Reply.Array(t.count)
		s.Tx.Atomically(s.runQueue)
	}
	return nil
}

// queueCost is about what the queue will store. A replica also keeps the bytes as they came, so
// whatever reaches one must leave room for that.
func (s *Session) queueCost() int {
	if s.Tx.Journaling() && s.Tx.Mode != keyspace.Replay {
		return 2 * s.multi.size
	}
	return s.multi.size
}
