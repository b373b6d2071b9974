package command

import (
	"math"
	"runtime"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

// maxLazyWaits bounds how often a command steps aside for a key that is recomputed
// again and again, before it waits under the lock.
const maxLazyWaits = 4

// addShards adds the shards that r needs to shards.
func (s *Session) addShards(shards *keyspace.Shards, r *request) {
	switch {
	case r.flags&AllShards != 0, r.flags&runsQueue != 0 && s.multi.flags&(Roams|Scripted) != 0:
		*shards = s.store.AllShards()
	case r.flags&runsQueue != 0:
		*shards = s.multi.shards
		s.multi.watch.AddShards(shards)
	default:
		s.addKeys(shards, r)
	}
}

func (s *Session) addKeys(shards *keyspace.Shards, r *request) {
	s.eachKey(r, func(key keyspace.Key) bool {
		shards.Add(key)
		return true
	})
}

// extends reports whether r can do without all shards, by locking keys as it meets them.
func (s *Session) extends(r *request) bool {
	return r.flags&AllShards != 0 && r.command.Confined != nil && s.Tx.Mode != keyspace.Replay
}

// keysPerRun bounds the shards that a run holds, where other cores could want them.
func keysPerRun() int {
	if runtime.GOMAXPROCS(0) == 1 {
		return math.MaxInt
	}
	return RunLength / 2
}

// lock waits for the shards of the first request, takes those of the next ones for
// as long as they are free, and returns how many requests can run.
func (s *Session) lock(requests []request) int {
	s.lockFirst(&requests[0])
	if requests[0].flags&runsAlone != 0 {
		return 1
	}
	for i := 1; i < len(requests); i++ {
		r := &requests[i]
		if r.keysFrom-requests[0].keysFrom >= s.keysPerRun {
			return i
		}
		if r.flags&(runsAlone|Scripted&^requests[0].flags) != 0 || !r.sameKey && !s.eachKey(r, s.Tx.TryLock) {
			return i
		}
	}
	return len(requests)
}

func (s *Session) lockFirst(r *request) {
	var shards keyspace.Shards
	if s.extends(r) {
		s.addKeys(&shards, r)
	} else {
		s.addShards(&shards, r)
	}
	s.lockUnlessBusy(r, shards)
	for range maxLazyWaits {
		var lazy *value.Lazy
		if r.keyAt == 0 || !s.Tx.Computing() || s.eachKey(r, func(key keyspace.Key) bool {
			lazy = s.Tx.Unfinished(key)
			return lazy == nil
		}) {
			return
		}
		s.Tx.Unlock()
		lazy.Force()
		s.lockUnlessBusy(r, shards)
	}
}

// lockUnlessBusy locks the shards of r, or turns it away. A replay and a blocked command wait instead.
func (s *Session) lockUnlessBusy(r *request, shards keyspace.Shards) {
	locked := true
	switch {
	case r.flags&Scripted != 0, s.extends(r):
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

// turnAway makes r, whose shards a script keeps, run alone and without them.
func (r *request) turnAway() {
	r.flags, r.keyAt, r.keysTo = r.flags|Alone, 0, r.keysFrom
	if r.err == nil && r.flags&AllowBusy == 0 {
		r.err = ErrBusy
	}
}
