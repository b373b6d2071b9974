package command

import (
	"time"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// RunLength is the most commands that share one round of locking, prefetching and
// journalling. It is enough to overlap their cache misses, and short enough that
// nobody waits long for a shard.
const RunLength = 32

// Run runs up to RunLength commands, or stops at one that is Blocked.
func (s *Session) Run(commands [][][]byte) {
	s.unfinished = s.resolve(&s.batch, commands)
	s.Continue()
}

// Continue runs the commands that Run has left, once the session is no longer Blocked.
func (s *Session) Continue() {
	for len(s.unfinished) > 0 && !s.Closing {
		done := 1
		switch r := &s.unfinished[0]; {
		case s.blocked.active:
			return
		case s.multi.open && r.flags&Immediate == 0:
			s.conditions = s.Host.Conditions()
			s.enqueue(r)
		case s.skipped > 0:
			done = s.runSome(s.unfinished[:1])
		default:
			done = s.runSome(s.unfinished)
		}
		s.finish(done)
	}
	s.batch.forget()
}

// Unfinished counts the commands of the latest Run that are not over.
func (s *Session) Unfinished() int { return len(s.unfinished) }

// finish moves past so many requests.
func (s *Session) finish(done int) {
	if s.unfinished = s.unfinished[done:]; s.skipped > 0 {
		s.skipped -= done
		s.Reply.Muted = s.skipped > 0
	}
}

// runSome runs as many of the requests as it can lock at once, and returns how many are over.
func (s *Session) runSome(requests []request) int {
	if first := &requests[0]; first.flags&runsQueue != 0 {
		first.flags |= s.multi.flags & (Write | ReadOnly | NeedsData | MayReplicate | DenyOOM)
	}
	s.makeRoom()
	run := requests[:s.lock(requests)]
	// Asked under the locks, so that no write slips past a CLIENT PAUSE that has returned.
	if s.conditions = s.Host.Conditions(); s.conditions.Pause != NotPaused {
		if run = run[:1]; s.conditions.Pause.holds(run[0].flags) {
			s.Tx.Unlock()
			s.Host.AwaitResume()
			return 0
		}
		defer func(mode keyspace.Mode) { s.Tx.Mode = mode }(s.Tx.Mode)
		s.Tx.Mode = keyspace.Replica // a paused server does not even expire keys
	}
	done := s.executeRun(run, false)
	if s.afterwards != nil {
		s.runAfterwards()
	}
	if s.blocked.active {
		return done - 1
	}
	if s.Tx.HasReady() {
		s.Tx.ServeWaiters()
	}
	return done
}

func (s *Session) makeRoom() {
	if s.store.Overfull() {
		if now := s.Host.Conditions(); now.Pause == NotPaused && !now.Loading {
			s.Tx.Evict()
		}
	}
}

// executeRun runs requests whose shards are held, and then unlocks them, unless the
// requests are part of a transaction. It returns how many ran before any interruption.
func (s *Session) executeRun(run []request, queued bool) (done int) {
	start := sinceStart()
	s.prefetch(run)
	for done < len(run) {
		r := &run[done]
		err := s.admit(r, queued)
		if err != nil {
			s.reject(r, err)
		} else {
			s.execute(r)
		}
		if done++; s.failure.err != nil || s.interrupted() && !queued {
			run = run[:done]
		}
		if done == len(run) && !queued {
			s.Tx.Unlock() // before the clock is read, because it computes lazy values
			s.finishLater()
		}
		end := sinceStart()
		if err == nil {
			s.account(r, end-start)
		}
		start = end
	}
	return done
}

// execute runs the handler. Every command comes through here, whatever its source.
func (s *Session) execute(r *request) {
	c := &s.call
	c.begin(r)
	if r.sameKey {
		s.Tx.Repeat(r.flags&ReadOnly != 0)
	} else {
		s.Tx.Begin(r.flags&ReadOnly != 0)
	}
	var err error
	if r.flags&Write != 0 {
		err = s.Tx.ReserveLog(r.args)
	}
	if err == nil {
		err = r.command.Run(c)
	}
	if err != nil {
		r.command.stats.failed.Add(1)
		s.replyError(r, ErrorText(err))
	}
	if s.failure.err != nil && s.Tx.HalfDone() {
		s.Tx.Abandon()
	}
	if r.command.renamed { // the journal must replay under any later names
		r.args[0] = []byte(r.command.Name)
	}
	s.Tx.End(r.args)
	if s.conditions.Observed {
		c.begin(r) // EXEC has used it for other commands
		s.Host.Executed(c)
	}
}

func (c *Call) begin(r *request) {
	c.Command, c.Args.request, c.Args.err, c.Args.next = r.command, r, nil, r.command.nameWords
}

func (s *Session) replyError(r *request, text string) {
	if s.Tx.Mode == keyspace.Replay {
		s.noteFailure(r, text)
	}
	if s.InScript() {
		s.script.lastError = text
	}
	s.table.errors.count(text)
	s.Reply.Error(text)
}

func (s *Session) account(r *request, took time.Duration) {
	c := r.command
	if s.blocked.active { // Unblock counts the call, once it has an outcome
		s.blocked.took = took
	} else {
		c.stats.add(took)
	}
	s.Last, s.Count, s.Wrote = c, s.Count+1, s.Wrote || c.Flags&Write != 0
	settings := s.settings.Get()
	if settings.SlowlogSlowerThan >= 0 && took.Microseconds() >= int64(settings.SlowlogSlowerThan) ||
		settings.LatencyMonitorThreshold > 0 && took.Milliseconds() >= int64(settings.LatencyMonitorThreshold) {
		s.Host.Slow(c, r.args, took)
	}
}

var processStart = time.Now()

// sinceStart reads only the monotonic clock, which is half the work of time.Now.
func sinceStart() time.Duration { return time.Since(processStart) }
