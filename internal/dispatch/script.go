package dispatch

import (
	"strings"

	"github.com/bitloom/bitloom/internal/command"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A few bytes of EVALSHA can journal megabytes. Beyond a little, there must be room for them twice,
// because a replica holds a transaction both as it came and as a queue.
const freelyUnlogged = 4 << 20

// A Script is the dispatcher's side of a running script. One value serves script after script.
type Script struct {
	// ReadOnly refuses writes, and AllowOOM admits them though memory is full.
	ReadOnly, AllowOOM bool
	// OneSlot keeps it, in a cluster, to the slot of its keys or of the first that it uses.
	OneSlot bool
	// Wrote is set once a write has been admitted.
	Wrote bool
	// Reply is the session's while the script runs. It holds the replies to Call.
	Reply resp.Writer

	session   *Session
	batch     batch
	lastError string
	slots     slotSpan
}

// Run runs body as one atomic change. The command must be Scripted. Meanwhile
// c is that of the script's commands, and c.Reply is not the client's.
func (sc *Script) Run(c *command.Call, body func()) {
	s, outer, db := sessionOf(c), *c, c.Tx.DB
	s.script, s.InScript, sc.session, sc.lastError, sc.Wrote = sc, true, s, "", false
	sc.slots = slotSpan{}
	if s.conditions.Router != nil {
		(&request{command: c.Command, args: c.Args.All()}).addSlots(&sc.slots)
	}
	if s.Observed { // MONITOR shows a script before its commands
		s.host.Executed(c)
	}
	s.Reply, sc.Reply = sc.Reply, s.Reply
	defer func() {
		s.Reply, sc.Reply = sc.Reply, s.Reply
		*c, s.Tx.DB, s.script, s.InScript, sc.session = outer, db, nil, false, nil
		if !s.InMulti {
			s.Tx.ReadClock()
		}
	}()
	s.Tx.Atomically(body)
}

// LockerOf is for a script that makes the server busy, and for a command that must stop one.
func LockerOf(c *command.Call) *keyspace.Locker { return sessionOf(c).Tx }

// Call runs a command for the script, once it has its shards.
func (sc *Script) Call(args [][]byte) {
	s := sc.session
	run := s.resolve(&sc.batch, [][][]byte{args})
	r := &run[0]
	if r.err = sc.refusal(r); r.err != nil {
		r.flags, r.keys, r.first = 0, nil, nil // or a refused EXEC would end the client's transaction
	} else if r.flags&command.AllShardsInTransaction != 0 {
		r.flags |= command.AllShards
	}
	s.Tx.Extend(s.shardsOf(r))
	s.executeRun(run, true)
	s.Tx.Settle()
	sc.batch.forget(s.Tx)
}

func (sc *Script) refusal(r *request) error {
	const unknown = "ERR Unknown Redis command called from script"
	switch {
	case r.command == nil:
		return command.Errorf("%s: '%s'", unknown, command.Excerpt(r.args[0]))
	case r.err != nil && len(r.command.Subcommands) > 0 && len(r.args) > 1:
		return command.Errorf("%s: '%s %s'", unknown, command.Excerpt(r.args[0]), command.Excerpt(r.args[1]))
	case r.err != nil:
		return command.Error("ERR Wrong number of args calling Redis command from script")
	case r.flags&command.NoScript != 0:
		return command.ErrNotInScript
	}
	return nil
}

// Permits reports whether the session's user may run a command. A refusal is not logged.
func (sc *Script) Permits(args [][]byte) (bool, error) {
	switch c := sc.session.table.Find(args); {
	case c == nil:
		return false, command.Error("ERR Invalid command passed to redis.acl_check_cmd()")
	case c.CheckArity(args) != nil:
		return false, command.Error("ERR Wrong number of args for redis.acl_check_cmd()")
	default:
		return sc.session.Permit(c, args, command.AsQuestion) == nil, nil
	}
}

// admit follows the session's own checks.
func (sc *Script) admit(r *request) error {
	if sc.ReadOnly && r.flags&(command.Write|command.MayReplicate) != 0 {
		return command.Error("ERR Write commands are not allowed from read-only scripts.")
	}
	if r.flags&command.Write != 0 {
		if err := sc.CheckWrite(r.flags&command.DenyOOM != 0); err != nil {
			return err
		}
	}
	if sc.session.conditions.Router != nil {
		if err := sc.route(r); err != nil {
			return err
		}
	}
	sc.Wrote = sc.Wrote || r.flags&command.Write != 0
	return nil
}

// CheckWrite returns why the script may not write now, or nil. As in a transaction,
// one that has begun to write runs on into the budget's slack.
func (sc *Script) CheckWrite(addsData bool) error {
	switch s := sc.session; {
	case s.conditions.WriteError != nil:
		return s.conditions.WriteError
	case addsData && (s.store.Budget.Room(memory.Transaction) < 0 && !s.Tx.FreezeFor(memory.Transaction, 0) || !sc.Wrote && !sc.AllowOOM && s.Tx.Full()):
		return command.ErrOOM
	case s.Tx.Unlogged() > max(freelyUnlogged, s.store.Budget.Room(memory.Work)):
		return command.ErrOOM
	}
	return nil
}

// Fail replies with the error that a script ended in. One that came from a command
// of the script has been counted already.
func (sc *Script) Fail(c *command.Call, text string) error {
	if sc.lastError == "" || !strings.HasPrefix(text, sc.lastError) {
		return command.Error(text)
	}
	c.Command.CountFailure()
	c.Reply.Error(text)
	return nil
}
