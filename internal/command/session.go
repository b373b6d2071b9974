package command

import (
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A Session runs one client's commands, in order. Its replies collect in Reply.
type Session struct {
	Reply resp.Writer
	Tx    *keyspace.Tx
	Host  Host
	// Guard is nil where anything may run, as in a replay.
	Guard Guard
	// Anonymous refuses nearly all commands for as long as the Guard is locked.
	Anonymous bool
	// Subscribed refuses most commands in RESP2, where replies and messages look alike.
	Subscribed bool
	// Monitoring refuses the commands that use data.
	Monitoring bool
	// WantsDebugger refuses scripts, which the client expects to step through and not to take effect.
	WantsDebugger bool
	// Closing stops the session: no further command runs.
	Closing bool
	// Wrote is set by every command that may have changed data. The Host clears it.
	Wrote bool
	// Last is the latest command, and Count how many there have been.
	Last  *Command
	Count int64

	table      *Table
	settings   *config.Live
	store      *keyspace.Store
	call       Call
	keysPerRun int
	batch      batch
	unfinished []request // of the batch
	multi      transaction
	script     *Script // the one that is running
	blocked    blockage
	conditions Conditions
	failure    failure
	onSkip     func(error)
	later      func()
	afterwards func()
	skipped    int // commands until replies resume
}

// NewSession returns a session in database 0 that speaks RESP2 and has no Host.
func NewSession(table *Table, store *keyspace.Store, settings *config.Live) *Session {
	s := &Session{Tx: store.NewTx(), Host: noHost{}, table: table, settings: settings, store: store, keysPerRun: keysPerRun()}
	s.call = Call{Args: Args{store: store}, Tx: s.Tx, Reply: &s.Reply, Session: s}
	s.multi.memory, s.blocked.memory = store.Budget.NewBuffer(memory.Work), store.Budget.NewBuffer(memory.Output)
	return s
}

// NeedsAuth reports whether the client must give the password before it is served.
func (s *Session) NeedsAuth() bool { return s.Anonymous && s.Guard.Locked() }

// Observe makes the Host hear of commands at once, rather than from the next run.
func (s *Session) Observe() { s.conditions.Observed = true }

// SetMuted turns replies off or on.
func (s *Session) SetMuted(muted bool) { s.Reply.Muted, s.skipped = muted, 0 }

// SkipReply drops the replies of the running command and of the next.
func (s *Session) SkipReply() {
	if !s.Reply.Muted || s.skipped > 0 {
		s.Reply.Muted, s.skipped = true, 2
	}
}

// Reset ends any transaction, and goes back to database 0, RESP2 and replying.
func (s *Session) Reset() {
	s.endTransaction()
	s.SetMuted(false)
	s.Tx.DB, s.Tx.NoTouch, s.Reply.RESP3 = 0, false, false
}

// Close lets go of everything that the session holds, even after a panic.
func (s *Session) Close() {
	s.Tx.Unlock()
	s.stopWaiting()
	s.Tx.ServeWaiters()
	s.endTransaction()
	s.multi.memory.Clear()
}

// HalfDone reports, after a panic, whether the data may hold a part of a change.
func (s *Session) HalfDone() bool {
	return s.Tx.HalfDone() || s.Tx.Running() && s.call.Command.Flags&Write != 0
}
