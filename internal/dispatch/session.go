// Package dispatch runs commands, whether they come from a socket, a transaction, a script, the
// log or a primary.
//
// It takes up to RunLength commands at a time. It looks them up and hashes their keys, locks the
// shards of as many as it can (a run), prefetches what they will read, runs their handlers in order,
// and unlocks. Start reading at dispatch.go.
package dispatch

import (
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/observe/callstats"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A Session runs one client's commands, in order. Its replies collect in Reply.
type Session struct {
	command.Session
	Reply resp.Writer
	Tx    *keyspace.Locker
	// Wrote is set by every command that may have changed data. The Host clears it.
	Wrote bool
	// Count is how many commands have run.
	Count int64

	host       Host
	router     Router // if set, in place of the Host's
	table      *command.Table
	settings   *config.Live
	store      *keyspace.Store
	call       command.Call
	stats      callstats.Recorder
	keysPerRun int
	batch      batch
	unfinished []request  // of the batch
	unresolved [][][]byte // follow the batch
	multi      transaction
	script     *Script // the one that is running
	parking    parking
	failure    failure
	onSkip     func(error)
	skipped    int // commands until replies resume

	// These hold for the current run.
	conditions Conditions
	suspect    command.Flags // a command with none of these cannot be refused
	slowFrom   time.Duration
}

// NewSession returns a session in database 0 that speaks RESP2 and has no Host.
func NewSession(table *command.Table, store *keyspace.Store, settings *config.Live) *Session {
	s := &Session{Tx: store.NewLocker(), host: NoHost{}, table: table, settings: settings, store: store, keysPerRun: keysPerRun()}
	s.call, s.stats = command.NewCall(&s.Session, &s.Tx.Tx, &s.Reply, table, settings), callstats.NewRecorder()
	s.Dispatcher, s.parking.waiter.Owner = s, s
	s.multi.memory, s.parking.memory = store.Budget.NewBuffer(memory.Work), store.Budget.NewBuffer(memory.Output)
	return s
}

// sessionOf returns the session that runs c.
func sessionOf(c *command.Call) *Session { return c.Session.Dispatcher.(*Session) }

// SetHost gives the session its connection. Commands may block only if there is a wake, which any
// goroutine calls to have Continue called soon.
func (s *Session) SetHost(host Host, wake func()) {
	s.host, s.Host, s.parking.wake, s.CanWait = host, host, wake, wake != nil
}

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
	s.Tx.DB, s.Tx.NoTouch, s.Reply.RESP3, s.ReadsReplicas, s.router = 0, false, false, false, nil
}

// Recover follows a panic on the session's goroutine, and closes the session.
func (s *Session) Recover(cause any) {
	if halfDone := s.HalfDone(); s.host.Fault(cause, halfDone) && halfDone {
		s.Tx.Abandon()
	}
	s.Closing = true
	s.Close()
}

// HalfDone reports, after a panic, whether the data may hold a part of a change.
func (s *Session) HalfDone() bool {
	return s.Tx.HalfDone() || s.Tx.Running() && s.call.Command.Flags&command.Write != 0
}

// Close lets go of everything that the session holds, even after a panic.
func (s *Session) Close() {
	s.unlock()
	_, _ = s.unpark()
	s.releaseHold()
	s.endTransaction()
	s.multi.memory.Clear()
	s.stats.Flush()
}
