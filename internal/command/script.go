package command

import (
	"strings"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/resp"
)

// ErrBusy is the reply while a script has been running for too long.
const ErrBusy Error = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."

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
	s := sc.session
	run := s.resolve(&sc.batch, [][][]byte{args})
	if run[0].err = sc.refusal(&run[0]); run[0].flags&Roams != 0 {
		run[0].flags |= AllShards
	}
	var shards keyspace.Shards
	s.addShards(&shards, &run[0])
	s.Tx.Extend(shards)
	s.executeRun(run, true)
	s.Tx.Settle()
	sc.batch.forget(1)
}

func (sc *Script) refusal(r *request) error {
	switch {
	case r.command == nil || r.err != nil && r.command.subcommands != nil && len(r.args) > 1:
		return Error("ERR Unknown Redis command called from script")
	case r.err != nil:
		return Error("ERR Wrong number of args calling Redis command from script")
	case r.flags&NoScript != 0:
		return Error("ERR This Redis command is not allowed from script")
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
	case addsData && (s.store.Budget.Exhausted() || !sc.Wrote && !sc.AllowOOM && s.store.Budget.Full()):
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

// turnAway makes r, whose shards a script keeps, run alone and without them.
func (r *request) turnAway() {
	r.flags, r.keyAt, r.keysTo = r.flags|Alone, 0, r.keysFrom
	if r.err == nil && r.flags&AllowBusy == 0 {
		r.err = ErrBusy
	}
}

// lockUnlessBusy locks the shards of r, or turns it away. A replay and a blocked command wait instead.
func (s *Session) lockUnlessBusy(r *request, shards keyspace.Shards) {
	locked := true
	switch {
	case r.flags&Scripted != 0:
		locked = s.Tx.LockToExtend(shards)
	case s.Tx.Mode == keyspace.Replay || s.blocked.active:
		s.Tx.Lock(shards)
	default:
		locked = s.Tx.LockUnlessBusy(shards)
	}
	if !locked {
		r.turnAway()
	}
}

// impliedFlags returns the flags that follow from others.
func impliedFlags(f Flags) (implied Flags) {
	if f&(Admin|NoAuth|NoMulti|Immediate|Scripted) != 0 {
		implied |= NoScript
	}
	if f&NoAuth != 0 {
		implied |= AllowBusy
	}
	return implied
}
