package command

import (
	"math"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// Transactions is MULTI and its companions, which are part of the dispatcher.
var Transactions = Family{Group: "transactions", ACL: "transaction", Commands: []Command{
	{Name: "multi", Arity: 1, Flags: Fast | Immediate | AllowBusy, Run: multi,
		Summary: "Starts queueing commands."},
	{Name: "exec", Arity: 1, Flags: SkipSlowLog | Immediate | runsQueue, Run: exec,
		Summary: "Runs the queued commands as one, unless a watched key changed."},
	{Name: "discard", Arity: 1, Flags: Fast | Immediate | AllowBusy, Run: discard,
		Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: Fast | Immediate | NeedsData, Keys: AllKeys, Use: Inspects, Run: watch,
		Syntax: "key [key ...]", Summary: "Makes the next EXEC depend on keys staying as they are."},
	{Name: "unwatch", Arity: 1, Flags: Fast | Alone | NoScript | AllowBusy, Run: unwatch,
		Summary: "Forgets the watched keys."},
}}

const (
	// watchCost is about what a watched key holds, besides its name twice.
	watchCost = 256
	// The queue grows by pieces, so it is never copied.
	minPiece = 4 << 10
	maxPiece = 256 << 10
	// frameOverhead is the most that RESP adds to an argument.
	frameOverhead = len("$536870912\r\n\r\n")
)

// A transaction is a session's state from WATCH or MULTI until EXEC.
type transaction struct {
	open    bool
	aborted bool
	queue   [][]byte // the commands in RESP, which leaves the collector nothing to scan
	size    int      // of the queue
	count   int
	watched int
	flags   Flags // of all the commands
	shards  keyspace.Shards
	watch   keyspace.Watch
	memory  memory.Buffer
	window  *window
}

// InTransaction reports whether the session is between MULTI and the end of EXEC,
// or in a script.
func (s *Session) InTransaction() bool { return s.multi.open || s.InScript() }

// A TransactionInfo is what CLIENT LIST shows of a transaction.
type TransactionInfo struct {
	Queued  int // -1 outside MULTI
	Watched int
	Memory  int
}

// Transaction describes the session's transaction.
func (s *Session) Transaction() TransactionInfo {
	info := TransactionInfo{-1, s.multi.watched, s.multi.memory.Size()}
	if s.multi.open {
		info.Queued = s.multi.count
	}
	return info
}

func multi(c *Call) error {
	if c.Session.multi.open {
		return Error("ERR MULTI calls can not be nested")
	}
	c.Session.multi.open = true
	c.Reply.OK()
	return nil
}

func discard(c *Call) error {
	if !c.Session.multi.open {
		return Error("ERR DISCARD without MULTI")
	}
	c.Session.endTransaction()
	c.Reply.OK()
	return nil
}

func watch(c *Call) error {
	t := &c.Session.multi
	if t.open {
		return Error("ERR WATCH inside MULTI is not allowed")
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
		if key := c.Args.Key(); c.Tx.Watch(&t.watch, key) {
			t.watched++
		} else {
			t.memory.Release(cost(key.Name))
		}
	}
	c.Reply.OK()
	return nil
}

func unwatch(c *Call) error {
	if !c.Session.multi.open { // inside EXEC, nothing is watched any more
		c.Session.endTransaction()
	}
	c.Reply.OK()
	return nil
}

func (s *Session) endTransaction() {
	t := &s.multi
	s.Tx.Unwatch(&t.watch)
	kept := 0 // the first piece serves the next transaction, if it is small
	if len(t.queue) == 1 && cap(t.queue[0]) <= minPiece {
		t.queue[0], kept = t.queue[0][:0], cap(t.queue[0])
	} else {
		t.queue, t.window = nil, nil
	}
	t.memory.Release(t.memory.Size() - kept)
	t.open, t.aborted, t.size = false, false, 0
	t.count, t.watched, t.flags, t.shards = 0, 0, 0, keyspace.Shards{}
}

func (s *Session) enqueue(r *request) {
	t := &s.multi
	if s.store.Busy() != nil && s.Tx.Mode != keyspace.Replay {
		r.turnAway()
	}
	s.makeRoom()
	err := s.admit(r, false)
	if err == nil && r.flags&NoMulti != 0 {
		err = Error("ERR Command not allowed inside a transaction")
	}
	if err == nil && !t.aborted {
		limit := s.settings.Get().QueryLimit
		if s.Tx.Mode == keyspace.Replay {
			limit = math.MaxInt
		}
		err = t.push(s.Tx, r.args, limit)
	}
	if err != nil {
		s.reject(r, err)
		return
	}
	t.flags |= r.flags
	s.addShards(&t.shards, r)
	s.Reply.Raw("+QUEUED\r\n")
}

func (t *transaction) push(tx *keyspace.Tx, args [][]byte, limit int) error {
	need := frameOverhead
	for _, arg := range args {
		need += len(arg) + frameOverhead
	}
	if t.size+need > limit {
		return Error("ERR transaction exceeds client-query-buffer-limit")
	}
	last := len(t.queue) - 1
	if last < 0 || need > cap(t.queue[last])-len(t.queue[last]) {
		size := max(need, min(max(t.size, minPiece), maxPiece))
		if err := tx.Grow(&t.memory, size); err != nil {
			return err
		}
		t.queue, last = append(t.queue, make([]byte, 0, size)), last+1
	}
	before := len(t.queue[last])
	t.queue[last] = resp.AppendCommand(t.queue[last], args...)
	t.size, t.count = t.size+len(t.queue[last])-before, t.count+1
	return nil
}

// exec finds the shards of its queue and of its watched keys locked.
func exec(c *Call) error {
	s, t := c.Session, &c.Session.multi
	if !t.open {
		return Error("ERR EXEC without MULTI")
	}
	defer s.endTransaction()
	switch {
	case t.aborted:
		return Error("EXECABORT Transaction discarded because of previous errors.")
	case t.flags&DenyOOM != 0 && s.Tx.Ask(memory.Loan, s.queueCost()) != nil:
		return "EXECABORT Transaction discarded because of: " + ErrOOM
	case !s.Tx.Unwatch(&t.watch):
		s.Reply.NullArray()
	default:
		s.Reply.Array(t.count)
		s.Tx.Atomically(s.runQueue)
	}
	return nil
}

func (s *Session) runQueue() {
	if s.multi.window == nil {
		s.multi.window = new(window)
	}
	w := s.multi.window
	defer func() { s.call.Args.keys = s.batch.keys }()
	for i, piece := range s.multi.queue {
		for len(piece) > 0 && s.failure.err == nil {
			n := 0
			for ; n < RunLength && len(piece) > 0; n++ {
				_, w.commands[n], _, piece, _ = redcon.ReadNextCommand(piece, w.commands[n])
			}
			s.executeRun(s.resolve(&w.batch, w.commands[:n]), true)
			s.Tx.Settle()
		}
		if len(s.multi.queue) > 1 { // the journal's copy takes its place
			s.multi.memory.Release(cap(s.multi.queue[i]))
			s.multi.queue[i] = nil
		}
	}
	if s.failure.err != nil && s.Tx.HalfDone() {
		s.Tx.Abandon()
	}
}

// queueCost is about what the queue will store. A replica also keeps the bytes as they came, so
// whatever reaches one must leave room for that.
func (s *Session) queueCost() int {
	if s.Tx.Journaling() && s.Tx.Mode != keyspace.Replay {
		return 2 * s.multi.size
	}
	return s.multi.size
}

// A window is the next few commands of the queue.
type window struct {
	commands [RunLength][][]byte
	batch    batch
}
