package dispatch

import (
	"math"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	// The copied part of a queue grows by pieces, so it is never copied again.
	minPiece = 4 << 10
	maxPiece = 256 << 10
	// frameOverhead is the most that RESP adds to an argument.
	frameOverhead = len("$536870912\r\n\r\n")
)

// A queue is the commands between MULTI and EXEC. They stay where they arrived for as long as their
// batch does, so a short transaction that comes whole is never copied.
type queue struct {
	pieces [][]byte  // the earlier commands in RESP, which leaves the collector nothing to scan
	latest []request // of the current batch
	size   int       // of both, in RESP
	count  int
	flags  command.Flags // of all the commands
	shards keyspace.Shards
	slots  slotSpan // in cluster mode
	window *window
}

// A window is the next few commands of the pieces.
type window struct {
	commands [RunLength][][]byte
	batch    batch
}

func (s *Session) queues(r *request) bool { return s.InMulti && r.flags&command.Immediate == 0 }

// enqueueSome queues the leading requests, which takes no lock, and returns how many.
func (s *Session) enqueueSome(requests []request) (done int) {
	s.makeRoom(requests)
	s.readConditions()
	for ; done < len(requests) && s.queues(&requests[done]) && s.failure.err == nil && (done == 0 || s.skipped == 0); done++ {
		if s.store.Busy() != nil {
			requests[done].turnAway(s.store.BusyError())
		}
		s.enqueue(requests[done:])
	}
	return done
}

// enqueue queues the first of the requests.
func (s *Session) enqueue(requests []request) {
	t, r := &s.multi, &requests[0]
	err := s.admit(r, false)
	if err == nil && r.flags&command.NoMulti != 0 {
		err = command.Error("ERR Command not allowed inside a transaction")
	}
	if err == nil && !t.aborted {
		err = s.push(requests)
	}
	if err != nil {
		s.reject(r, err)
		return
	}
	s.Reply.Raw("+QUEUED\r\n")
}

func (s *Session) push(requests []request) error {
	t, r := &s.multi, &requests[0]
	size, limit := encodedSize(r.args), s.settings.Get().QueryLimit
	if s.Tx.Mode == keyspace.Replay {
		limit = math.MaxInt
	}
	if t.size+size > limit {
		return command.Error("ERR transaction exceeds client-query-buffer-limit")
	}
	if n := len(t.latest); n > 0 && &t.latest[:n+1][n] != r { // something has come between
		t.spill(s.Tx)
	}
	if len(t.latest) == 0 {
		t.latest = requests[:0]
	}
	t.latest, t.size, t.count = t.latest[:len(t.latest)+1], t.size+size, t.count+1
	if r.flags&command.AllShardsInTransaction != 0 {
		r.flags |= command.AllShards
	}
	t.flags |= r.flags
	for _, key := range r.keys {
		t.shards.Add(key)
	}
	if s.conditions.Router != nil {
		r.addSlots(&t.slots)
	}
	if size > minPiece { // so that it is this command that hears of a lack of memory
		t.spill(s.Tx)
	}
	return t.spillErr
}

func encodedSize(args [][]byte) int {
	size := (1 + len(args)) * frameOverhead
	for _, arg := range args {
		size += len(arg)
	}
	return size
}

// spill copies the latest commands, before their batch goes. If there is no room, EXEC will say so.
func (t *transaction) spill(l *keyspace.Locker) {
	for i := 0; i < len(t.latest) && t.spillErr == nil; i++ {
		args, last := t.latest[i].args, len(t.pieces)-1
		if need := encodedSize(args); last < 0 || need > cap(t.pieces[last])-len(t.pieces[last]) {
			size := max(need, min(max(t.size-need, minPiece), maxPiece))
			if t.spillErr = l.Grow(&t.memory, size); t.spillErr != nil {
				break
			}
			t.pieces, last = append(t.pieces, make([]byte, 0, size)), last+1
		}
		t.pieces[last] = resp.AppendCommand(t.pieces[last], args...)
	}
	t.latest = nil
}

func (s *Session) runQueue() {
	t := &s.multi
	for i, piece := range t.pieces {
		s.runPiece(piece)
		if len(t.pieces) > 1 { // the journal's copy takes its place
			t.memory.Release(cap(piece))
			t.pieces[i] = nil
		}
	}
	if len(t.latest) > 0 {
		s.executeRun(t.latest, true)
	}
	if s.failure.err != nil && s.Tx.HalfDone() {
		s.Tx.Abandon()
	}
}

func (s *Session) runPiece(piece []byte) {
	for len(piece) > 0 && s.failure.err == nil {
		if s.multi.window == nil {
			s.multi.window = new(window)
		}
		w, n := s.multi.window, 0
		for ; n < RunLength && len(piece) > 0; n++ {
			_, w.commands[n], _, piece, _ = redcon.ReadNextCommand(piece, w.commands[n])
		}
		for commands := w.commands[:n]; len(commands) > 0; w.batch.forget(s.Tx) {
			run := s.resolve(&w.batch, commands)
			s.executeRun(run, true)
			commands = commands[len(run):]
		}
	}
}
