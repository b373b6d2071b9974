package command

import (
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// ErrBusy is the reply while a script has been running for too long.
const ErrBusy Error = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."

// ErrNotInScript refuses a command inside a script.
const ErrNotInScript Error = "ERR This Redis command is not allowed from script"

// A few bytes of EVALSHA can journal megabytes. Beyond a little, there must be room for them twice,
// because a replica holds a transaction both as it came and as a queue.
const freelyUnlogged = 4 << 20

// A Script is the dispatcher's side of a running script. One value serves script after script.
type Script struct {
	// ReadOnly refuses writes, and AllowOOM admits them though memory is full.
	ReadOnly, AllowOOM bool
	// Wrote is set once a write has been admitted.
	Wrote bool
	// Reply is the session's while the script runs. It holds the replies to Call.
	Reply resp.Writer

	session   *Session
	batch     batch
	lastError string
}

// InScript reports whether the session is running a script.
func (s *Session) InScript() bool { return s.script != nil }

// RunScript runs body as one atomic change. The command must be Scripted. Meanwhile
// c is that of the script's commands, and c.Reply is not the client's.
func (c *Call) RunScript(script *Script, body func()) {
	s, outer, db := c.Session, *c, c.Tx.DB
	s.script, script.session, script.lastError, script.Wrote = script, s, "", false
	if s.conditions.Observed { // MONITOR shows a script before its commands
		s.Host.Executed(c)
	}
	s.Reply, script.Reply = script.Reply, s.Reply
	defer func() {
		s.Reply, script.Reply = script.Reply, s.Reply
		*c, s.Tx.DB, s.script, script.session = outer, db, nil, nil
		if !s.multi.open {
			s.Tx.ReadClock()
		}
	}()
	s.Tx.Atomically(body)
}

// Call runs a command for the script.
func (sc *Script) Call(args [][]byte) {
	s, r := sc.session, &sc.batch.requests[0]
	sc.prepare(args)
	if err := s.admit(r, true); err != nil {
		s.reject(r, err)
	} else {
		start := sinceStart()
		s.execute(r)
		s.account(r, sinceStart()-start)
	}
	s.Tx.Settle()
	sc.batch.forget()
}

// prepare looks a command up, and waits for its shards.
func (sc *Script) prepare(args [][]byte) {
	s := sc.session
	run := s.resolve(&sc.batch, [][][]byte{args})
	r := &run[0]
	if r.err = sc.refusal(r); r.err != nil {
		r.flags = 0 // or a refused EXEC would end the client's transaction
		return
	}
	if r.flags&Roams != 0 {
		r.flags |= AllShards
	}
	var shards keyspace.Shards
	s.addShards(&shards, r)
	s.Tx.Extend(shards)
	s.prefetch(run)
}

func (sc *Script) refusal(r *request) error {
	switch {
	case r.command == nil || r.err != nil && r.command.subcommands != nil && len(r.args) > 1:
		return Error("ERR Unknown Redis command called from script")
	case r.err != nil:
		return Error("ERR Wrong number of args calling Redis command from script")
	case r.flags&NoScript != 0:
		return ErrNotInScript
	}
	return nil
}

// Permits reports whether the session's user may run a command. A refusal is not logged.
func (sc *Script) Permits(args [][]byte) (bool, error) {
	switch c := sc.session.table.Find(args); {
	case c == nil:
		return false, Error("ERR Invalid command passed to redis.acl_check_cmd()")
	case !c.accepts(len(args)):
		return false, Error("ERR Wrong number of args for redis.acl_check_cmd()")
	default:
		return sc.session.Permit(c, args, AsQuestion) == nil, nil
	}
}

// admit follows the session's own checks.
func (sc *Script) admit(r *request) error {
	if sc.ReadOnly && r.flags&(Write|MayReplicate) != 0 {
		return Error("ERR Write commands are not allowed from read-only scripts.")
	}
	if r.flags&Write != 0 {
		if err := sc.CheckWrite(r.flags&DenyOOM != 0); err != nil {
			return err
		}
		sc.Wrote = true
	}
	return nil
}

// CheckWrite returns why the script may not write now, or nil. As in a transaction,
// one that has begun to write runs on into the budget's slack.
func (sc *Script) CheckWrite(addsData bool) error {
	switch s := sc.session; {
	case s.conditions.WriteError != nil:
		return s.conditions.WriteError
	case addsData && (s.store.Budget.Room(memory.Transaction) < 0 || !sc.Wrote && !sc.AllowOOM && s.store.Full()):
		return ErrOOM
	case s.Tx.Unlogged() > max(freelyUnlogged, s.store.Budget.Room(memory.Work)):
		return ErrOOM
	}
	return nil
}

// FailScript replies with the error that a script ended in. One that came from a command
// of the script has been counted already.
func (c *Call) FailScript(script *Script, text string) error {
	if script.lastError == "" || !strings.HasPrefix(text, script.lastError) {
		return Error(text)
	}
	c.Command.stats.failed.Add(1)
	c.Reply.Error(text)
	return nil
}
