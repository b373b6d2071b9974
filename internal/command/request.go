package command

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/value"
)

// maxLazyWaits bounds how often a command steps aside for a key that is recomputed
// again and again, before it waits under the lock.
const maxLazyWaits = 4

// A request is a command that has been looked up, with its first key hashed.
type request struct {
	args    [][]byte
	command *Command
	err     error // why it cannot run
	flags   Flags
	sameKey bool // as the request before
	keyAt   int  // zero if there is no key
	key     keyspace.Key
}

// resolve fills requests from commands. A pipeline tends to repeat its command and
// its key, so each is first compared with the one before.
func (s *Session) resolve(requests []request, commands [][][]byte) []request {
	var last *request
	for i, args := range commands {
		r := &requests[i]
		r.args = args
		if last != nil && last.repeatedBy(args) {
			r.command, r.err, r.flags, r.keyAt = last.command, nil, last.flags, last.keyAt
		} else {
			r.identify(s.table)
		}
		r.sameKey = r.keyAt > 0 && last != nil && last.keyAt > 0 && bytes.Equal(args[r.keyAt], last.key.Name)
		if r.sameKey {
			r.key = last.key
		} else if r.keyAt > 0 {
			r.key = s.store.Key(args[r.keyAt])
		}
		last = r
	}
	return requests[:len(commands)]
}

func (r *request) repeatedBy(args [][]byte) bool {
	return r.keyAt == 1 && len(args) == len(r.args) && bytes.Equal(args[0], r.args[0])
}

func (r *request) identify(table *Table) {
	r.command, r.flags, r.keyAt = table.find(r.args), Alone, 0
	if r.err = callError(r.command, r.args); r.err != nil {
		if r.command != nil { // even with the wrong arguments, EXEC ends a transaction
			r.flags |= r.command.Flags & runsQueue
		}
		return
	}
	r.flags = r.command.Flags
	if keys := r.command.Keys; keys.First > 0 && keys.First <= keys.last(r.args) {
		r.keyAt = keys.First
	}
}

// eachKey calls visit with the keys of r until it returns false.
func (s *Session) eachKey(r *request, visit func(keyspace.Key) bool) bool {
	if r.keyAt == 0 {
		return true
	}
	keys, ok := &r.command.Keys, visit(r.key)
	for i, last := r.keyAt+keys.Step, keys.last(r.args); ok && i <= last; i += keys.Step {
		ok = visit(s.store.Key(r.args[i]))
	}
	return ok
}

// addShards adds the shards that r needs to shards.
func (s *Session) addShards(shards *keyspace.Shards, r *request) {
	switch {
	case r.flags&AllShards != 0, r.flags&runsQueue != 0 && s.multi.flags&Roams != 0:
		*shards = s.store.AllShards()
	case r.flags&runsQueue != 0:
		*shards = s.multi.shards
		s.multi.watch.AddShards(shards)
	default:
		s.eachKey(r, func(key keyspace.Key) bool {
			shards.Add(key)
			return true
		})
	}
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
		alreadyHeld := r.sameKey && r.command.Keys.Last == r.keyAt
		if r.flags&runsAlone != 0 || !alreadyHeld && !s.eachKey(r, s.Tx.TryLock) {
			return i
		}
	}
	return len(requests)
}

func (s *Session) lockFirst(r *request) {
	var shards keyspace.Shards
	s.addShards(&shards, r)
	s.Tx.Lock(shards)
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
		s.Tx.Lock(shards)
	}
}

// prefetch starts the cache misses of a whole run, a level at a time, so that they
// overlap instead of following one another.
func (s *Session) prefetch(run []request) {
	if len(run) == 1 {
		return
	}
	for i := range run {
		if r := &run[i]; r.keyAt > 0 && !r.sameKey {
			s.Tx.PrefetchSlot(r.key)
		}
	}
	for i := range run {
		if r := &run[i]; r.keyAt > 0 && !r.sameKey {
			s.Tx.PrefetchRecord(r.key)
		}
	}
	var object value.Object
	peeked := false
	for i := range run {
		r := &run[i]
		peeked = peeked && r.sameKey
		if r.keyAt == 0 || r.command.Prefetch == nil {
			continue
		}
		if !peeked {
			object, peeked = s.Tx.Peek(r.key), true
		}
		if object != nil {
			r.command.Prefetch(object, r.args)
		}
	}
}
