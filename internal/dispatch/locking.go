package dispatch

import (
	"context"
	"math"
	"runtime"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	runsAlone = command.Alone | command.AllShards
	// mayWrite is true of a script too.
	mayWrite = command.Write | command.Scripted
	// inherited are the flags that EXEC takes over from the commands that it runs.
	inherited = runsAlone | mayWrite | command.LocksMoreKeys | command.ReadOnly | command.NeedsData | command.MayReplicate | command.DenyOOM
	// maxLazyWaits bounds how often a command waits for a key that is recomputed again and again,
	// before it computes the value under its locks.
	maxLazyWaits = 4
)

// keysPerRun bounds the shards that a run holds, where other cores could want them.
func keysPerRun() int {
	if runtime.GOMAXPROCS(0) == 1 {
		return math.MaxInt
	}
	return 16
}

// shardsOf returns the shards that r needs.
func (s *Session) shardsOf(r *request) (shards keyspace.Shards) {
	switch {
	case r.flags&command.AllShards != 0:
		return s.store.AllShards()
	case r.flags&command.RunsQueue != 0:
		shards = s.multi.shards
		s.multi.watch.AddShards(&shards)
	}
	for _, key := range r.keys {
		shards.Add(key)
	}
	return shards
}

// lock waits for the shards of the first request, takes those of the next ones for as long as they
// are free, and returns the requests that can run.
func (s *Session) lock(requests []request) (run []request) {
	first := &requests[0]
	s.inherit(first)
	s.lockFirst(first)
	if first.flags&runsAlone != 0 {
		return requests[:1]
	}
	keys := len(first.keys)
	for i := 1; i < len(requests); i++ {
		r := &requests[i]
		if !r.repeatsKey {
			keys += len(r.keys)
		}
		if keys > s.keysPerRun || r.flags&runsAlone != 0 {
			return requests[:i]
		}
		for _, key := range r.keys {
			if !s.Tx.TryLock(key) {
				return requests[:i]
			}
		}
		if s.needsToken(r) && !s.Tx.TryToken() {
			return requests[:i]
		}
	}
	return requests
}

func (s *Session) inherit(r *request) {
	if r.flags&command.RunsQueue != 0 {
		r.flags |= s.multi.flags & inherited
	}
}

// needsToken reports whether r may go on to lock further shards: for keys that it meets, or for
// the commands of clients that wait for its write.
func (s *Session) needsToken(r *request) bool {
	return r.flags&command.LocksMoreKeys != 0 || s.Tx.Awaited() && r.flags&mayWrite != 0
}

// lockFirst turns r away if a script keeps the server busy.
func (s *Session) lockFirst(r *request) {
	shards, locked := s.shardsOf(r), false
	if r.flags&command.LocksMoreKeys == 0 {
		if locked = s.Tx.LockUnlessBusy(shards); locked && (!s.needsToken(r) || s.Tx.TryToken()) {
			return
		}
		s.Tx.Unlock()
	}
	if !s.Tx.LockToExtend(shards) {
		r.turnAway(s.store.BusyError())
	}
}

// joinRun takes the shards of an EXEC in the middle of a run, if they are free. Those of commands
// that were queued in the same run are held already.
func (s *Session) joinRun(exec *request) bool {
	s.inherit(exec)
	return exec.flags&runsAlone == 0 && s.Tx.TryLockAll(s.shardsOf(exec)) && (!s.needsToken(exec) || s.Tx.TryToken())
}

// turnAway makes r, whose shards a script keeps, run alone and without them.
func (r *request) turnAway(busy error) {
	r.flags, r.keys, r.first = r.flags|command.Alone, nil, nil
	if r.err == nil && r.flags&command.AllowBusy == 0 {
		r.err = busy
	}
}

// computing returns a context that ends when a key of r has been computed, or nil if r need not wait for any.
func (s *Session) computing(r *request) context.Context {
	for _, key := range r.keys {
		if lazy := s.Tx.Unfinished(key); lazy != nil && r.lazyWaits < maxLazyWaits {
			r.lazyWaits++
			return lazy.Computing()
		}
	}
	return nil
}

// unlock ends a run. The clients that it has served reply only now, when the journal has their writes.
func (s *Session) unlock() {
	s.Tx.Unlock()
	if len(s.parking.served) > 0 {
		s.wakeServed()
	}
}
