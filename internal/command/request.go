package command

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/value"
)

// maxLazyWaits bounds how often a command steps aside for a key that is recomputed
// again and again, before it waits under the lock.
const maxLazyWaits = 4

// maxHashedKeys bounds the keys of a run that are hashed once and prefetched. Any more
// are hashed when they are needed.
const maxHashedKeys = 256

// cachedSize is how large a value stays in the cache when one command after another uses it.
const cachedSize = 64 << 10

// A request is a command that has been looked up.
type request struct {
	args    [][]byte
	command *Command
	err     error // why it cannot run
	flags   Flags
	sameKey bool // its one key is that of the request before
	keyAt   int  // zero if there is no key
	// Its first keys are the batch's from keysFrom up to keysTo.
	keysFrom, keysTo int
}

// A batch is up to RunLength requests.
type batch struct {
	requests [RunLength]request
	keys     []keyspace.Key
}

// resolve fills b from commands. A pipeline tends to repeat its command and its key,
// so each is first compared with the one before.
func (s *Session) resolve(b *batch, commands [][][]byte) []request {
	var last *request
	keys := b.keys[:0]
	for i, args := range commands {
		r := &b.requests[i]
		r.args = args
		if last != nil && last.repeatedBy(args) {
			r.command, r.err, r.flags, r.keyAt = last.command, nil, last.flags, last.keyAt
		} else {
			r.identify(s.table)
		}
		r.keysFrom, r.sameKey = len(keys), false
		switch {
		case r.keyAt == 0:
		case r.command.Keys.Last != r.keyAt:
			keys = s.appendKeys(keys, r)
		case last != nil && last.keysTo == last.keysFrom+1 && bytes.Equal(args[r.keyAt], keys[last.keysFrom].Name):
			r.keysFrom, r.sameKey = last.keysFrom, true
		default:
			keys = append(keys, s.store.Key(args[r.keyAt]))
		}
		r.keysTo, last = len(keys), r
	}
	b.keys, s.call.Args.keys = keys, keys
	return b.requests[:len(commands)]
}

func (s *Session) appendKeys(keys []keyspace.Key, r *request) []keyspace.Key {
	at := &r.command.Keys
	for i, last := r.keyAt, at.last(r.args); i <= last && (i == r.keyAt || len(keys) < maxHashedKeys); i += at.Step {
		keys = append(keys, s.store.Key(r.args[i]))
	}
	return keys
}

// forget keeps the batch from holding a large read buffer alive.
func (b *batch) forget(requests int) {
	for i := range requests {
		b.requests[i].args = nil
	}
	clear(b.keys)
}

func (r *request) repeatedBy(args [][]byte) bool {
	return r.keyAt == 1 && r.command.Confined == nil && len(args) == len(r.args) && bytes.Equal(args[0], r.args[0])
}

func (r *request) identify(table *Table) {
	r.command, r.flags, r.keyAt = table.find(r.args), Alone, 0
	if r.err = callError(r.command, r.args); r.err != nil {
		if r.command != nil { // even with the wrong arguments, EXEC ends a transaction
			r.flags |= r.command.Flags & runsQueue
		}
		return
	}
	if r.flags = r.command.Flags; r.flags&AllShards != 0 && r.command.Confined != nil && r.command.Confined(r.args) {
		r.flags &^= AllShards
	}
	if keys := r.command.Keys; keys.First > 0 && keys.First <= keys.last(r.args) {
		r.keyAt = keys.First
	}
}

// eachKey calls visit with the keys of r until it returns false.
func (s *Session) eachKey(r *request, visit func(keyspace.Key) bool) bool {
	if r.keyAt == 0 {
		return true
	}
	for _, key := range s.call.Args.keys[r.keysFrom:r.keysTo] {
		if !visit(key) {
			return false
		}
	}
	at := &r.command.Keys
	for i, last := r.keyAt+(r.keysTo-r.keysFrom)*at.Step, at.last(r.args); i <= last; i += at.Step {
		if !visit(s.store.Key(r.args[i])) {
			return false
		}
	}
	return true
}

// addShards adds the shards that r needs to shards.
func (s *Session) addShards(shards *keyspace.Shards, r *request) {
	switch {
	case r.flags&AllShards != 0, r.flags&runsQueue != 0 && s.multi.flags&(Roams|Scripted) != 0:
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
		if r.flags&(runsAlone|Scripted&^requests[0].flags) != 0 || !r.sameKey && !s.eachKey(r, s.Tx.TryLock) {
			return i
		}
	}
	return len(requests)
}

func (s *Session) lockFirst(r *request) {
	var shards keyspace.Shards
	s.addShards(&shards, r)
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

// prefetch starts the cache misses of a whole run, so that they overlap.
func (s *Session) prefetch(run []request) {
	keys := s.call.Args.keys
	if distinct := keys[run[0].keysFrom:run[len(run)-1].keysTo]; len(distinct) > 1 {
		s.Tx.Prefetch(distinct)
	}
	if len(run) == 1 {
		return
	}
	var object value.Object
	peeked, cached := false, false
	for i := range run {
		r := &run[i]
		peeked = peeked && r.sameKey
		if r.keyAt == 0 || r.command.Prefetch == nil || peeked && cached {
			continue
		}
		if !peeked {
			object, peeked = s.Tx.Peek(keys[r.keysFrom]), true
			repeated := i+1 < len(run) && run[i+1].sameKey // asking for the size is a cache miss too
			cached = object == nil || repeated && object.Size() <= cachedSize
		}
		if object != nil {
			r.command.Prefetch(object, r.args)
		}
	}
}
