package dispatch

import (
	"errors"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/base/clock"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// RunLength is the most commands that share one round of locking, prefetching and
// journalling. It is enough to overlap their cache misses, and short enough that
// nobody waits long for a shard.
const RunLength = 64

// Run runs up to RunLength commands, or stops at one that must wait. They must then stay valid.
func (s *Session) Run(commands [][][]byte) {
	s.unresolved = commands
	s.Continue()
}

// Continue runs the commands that Run has left, unless the session is still Parked.
func (s *Session) Continue() {
	for s.Unfinished() > 0 && !s.Closing && !s.Parked() {
		if len(s.unfinished) == 0 {
			s.unfinished = s.resolve(&s.batch, s.unresolved)
			if s.unresolved = s.unresolved[len(s.unfinished):]; len(s.unresolved) == 0 {
				s.unresolved = nil // or it would keep the read buffer alive
			}
		}
		s.runBatch()
	}
}

func (s *Session) runBatch() {
	for len(s.unfinished) > 0 && !s.Closing && !s.Parked() {
		switch r := &s.unfinished[0]; {
		case s.parking.active:
			s.finish(s.resume(r))
		case s.queues(r):
			s.finish(s.enqueueSome(s.unfinished))
		case s.skipped > 0:
			s.finish(s.runSome(s.unfinished[:1]))
		default:
			s.finish(s.runSome(s.unfinished))
		}
	}
	s.stats.Flush()
	if !s.parking.active {
		s.multi.spill(s.Tx)
		s.batch.forget(s.Tx)
	}
}

// Unfinished counts the commands of the latest Run that are not over.
func (s *Session) Unfinished() int { return len(s.unfinished) + len(s.unresolved) }

// finish moves past so many requests.
func (s *Session) finish(done int) {
	if s.unfinished = s.unfinished[done:]; s.skipped > 0 && done > 0 {
		s.skipped -= done
		s.Reply.Muted = s.skipped > 0
	}
}

// runSome runs as many of the requests as it can lock at once, and returns how many are over.
func (s *Session) runSome(requests []request) (done int) {
	s.makeRoom(requests)
	run := s.lock(requests)
	// Asked under the locks, so that no write slips past a CLIENT PAUSE that has returned.
	s.readConditions()
	if pause := s.conditions.Pause; pause.holds(run[0].flags) {
		s.unlock()
		s.park(s.host.PauseEnd(), paused)
		return 0
	} else if pause != NotPaused {
		defer func(mode keyspace.Mode) { s.Tx.Mode = mode }(s.Tx.Mode)
		run, s.Tx.Mode = run[:1], keyspace.Frozen // a paused server does not even expire keys
	}
	if retried := s.store.HeldWaiters.Pending(); retried != nil && s.CanWait && !s.parking.held.Load() {
		if run = run[:1]; run[0].flags&mayWrite != 0 {
			s.unlock()
			s.park(command.Wait{Until: retried}, delayed)
			return 0
		}
	}
	if computing := s.computing(&run[0]); computing != nil {
		s.unlock()
		s.park(command.Wait{Until: computing}, delayed)
		return 0
	}
	done = s.executeRun(run, false)
	s.releaseHold()
	s.call.RunAfterTransaction()
	return done
}

// makeRoom comes before the requests take their locks. Only writers wait for bitmaps to go cold.
func (s *Session) makeRoom(requests []request) {
	if s.store.Overfull() {
		if now := s.host.Conditions(); now.Pause == NotPaused && !now.Loading {
			if slices.ContainsFunc(requests, func(r request) bool { return r.flags&(mayWrite|command.RunsQueue) != 0 }) {
				s.Tx.FreezeFor(memory.Write, 0)
			}
			s.Tx.Evict()
		}
	}
}

// executeRun runs requests whose shards are held, and returns how many are over. It then unlocks,
// unless they are nested in a transaction.
func (s *Session) executeRun(run []request, nested bool) (done int) {
	s.prefetch(run)
	start := clock.Now()
	for ; done < len(run) && s.failure.err == nil; done++ {
		r := &run[done]
		if !nested && s.InMulti && s.queues(r) {
			s.enqueue(run[done:])
			continue
		}
		if r.flags&command.RunsQueue != 0 && !nested && done > 0 && !s.joinRun(r) {
			break
		}
		if err := s.admit(r, nested); err != nil {
			if hold, held := errors.AsType[Hold](err); held && !nested {
				s.park(command.Wait{Until: hold.Until}, delayed)
				break
			}
			s.reject(r, err)
			continue
		}
		if s.store.HasCold() && (r.command.ReadAhead != nil || r.flags&command.RunsQueue != 0) {
			if reads := s.coldReads(r); len(reads) > 0 && !nested {
				s.readAheadUnlocked(r, reads)
				break
			} else if err := s.readAhead(reads); err != nil {
				s.reject(r, err)
				continue
			}
		}
		if waits := s.execute(r, s.Tx); waits {
			s.block(r, clock.Now().Since(start))
			break
		}
		if !nested && s.Tx.Signalled() {
			s.serveWaiters(r)
		}
		if !nested && r.flags&runsAlone != 0 { // what it leaves until after unlocking is part of its time
			s.unlock()
			s.call.RunAfterUnlock()
		}
		end := clock.Now()
		s.account(r, end.Since(start))
		start = end
	}
	if !nested {
		s.unlock()
	}
	return done
}

// execute runs the handler, and reports whether that must wait. Every command comes through here,
// whatever its source. The Locker is the session's own, unless another client serves it.
func (s *Session) execute(r *request, l *keyspace.Locker) (waits bool) {
	c := &s.call
	var err error
	if r.flags&runsAlone != 0 && l == s.Tx { // it may read them
		s.stats.Flush()
	}
	c.Begin(r.command, r.args, r.keys, r.hint)
	l.Begin(r.flags&command.ReadOnly != 0, r.first, r.keys)
	if r.flags&command.Write != 0 && isLarge(r.args) {
		err = s.admitLarge(r, l)
	}
	if err == nil {
		err = r.command.Run(c)
	}
	if err != nil {
		waits = s.fail(r, err)
	}
	if l.Mode == keyspace.Replay {
		s.checkReplayed(r)
	}
	if r.command.Renamed() { // the journal must replay under any later names
		r.args[0] = []byte(r.command.Name)
	}
	l.End(r.args)
	if s.Observed && l == s.Tx {
		c.Begin(r.command, r.args, r.keys, r.hint) // EXEC has used it for other commands
		s.host.Executed(c)
	}
	return waits
}

// fail answers with a handler's error, unless that asks to wait.
func (s *Session) fail(r *request, err error) (waits bool) {
	if errors.Is(err, command.ErrWait) {
		return true
	}
	r.command.CountFailure()
	s.replyError(r, command.ErrorText(err))
	return false
}

func (s *Session) replyError(r *request, text string) {
	if s.Tx.Mode == keyspace.Replay {
		s.noteFailure(r, text)
	}
	if s.InScript {
		s.script.lastError = text
	}
	s.table.CountError(text)
	s.Reply.Error(text)
}

func (s *Session) account(r *request, took time.Duration) {
	s.stats.Record(r.command.Counter, took)
	s.Last, s.Count, s.Wrote = r.command, s.Count+1, s.Wrote || r.command.Flags&command.Write != 0
	if took >= s.slowFrom {
		s.host.Slow(r.command, r.args, took)
	}
}
