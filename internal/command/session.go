package command

import (
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/resp"
)

// A Session runs one client's commands, in order. Its replies collect in Reply.
type Session struct {
	Reply resp.Writer
	Tx    *keyspace.Tx
	// Owner is the connection, for the commands that the server registers.
	Owner any
	// Closing stops the session: no further command runs.
	Closing bool

	table    *Table
	settings *config.Live
	store    *keyspace.Store
	call     Call
	requests [RunLength]request
	multi    transaction
}

// NewSession returns a session in database 0 that speaks RESP2.
func NewSession(table *Table, store *keyspace.Store, settings *config.Live) *Session {
	s := &Session{Tx: store.NewTx(), table: table, settings: settings, store: store}
	s.call = Call{Args: Args{store: store}, Tx: s.Tx, Reply: &s.Reply, Session: s}
	s.multi.memory = store.Budget.NewBuffer()
	return s
}

// Close lets go of everything that the session holds, even after a panic.
func (s *Session) Close() {
	s.Tx.Unlock()
	s.endTransaction()
	s.multi.memory.Release(s.multi.memory.Size())
}
