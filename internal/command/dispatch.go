package command

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/value"
)

// RunLength is the most commands that share one round of locking, prefetching and
// journalling. It is enough to overlap their cache misses, and short enough that
// nobody waits long for a shard.
const RunLength = 16

// maxLazyWaits bounds how often a command steps aside for a key that is recomputed
// again and again, before it waits under the lock.
const maxLazyWaits = 4

// A request is a command that has been looked up, with its first key hashed.
type request struct {
	args    [][]byte
	command *Command
	err     error // why it cannot run
	flags   Flags
	keyAt   int // zero if there is no key
	key     keyspace.Key
	sameKey bool // as the request before
}

// Run runs up to RunLength commands.
func (s *Session) Run(commands [][][]byte) {
	requests := s.resolve(s.requests[:], commands)
	for rest := requests; len(rest) > 0 && !s.Closing; {
		if r := &rest[0]; s.multi.open && r.flags&Immediate == 0 {
			s.enqueue(r)
			rest = rest[1:]
			continue
		}
		run := rest[:s.lock(rest)]
		s.prefetch(run)
		for i := range run {
			s.dispatch(&run[i])
		}
		s.Tx.Unlock()
		rest = rest[len(run):]
	}
	clear(requests) // they would keep a large read buffer alive
}

// resolve fills requests from commands. A pipeline tends to repeat its command and
// its key, so each is first compared with the one before.
func (s *Session) resolve(requests []request, commands [][][]byte) []request {
	var last *request
	for i, args := range commands {
		r := &requests[i]
		r.args, r.flags, r.keyAt = args, 0, 0
		if last != nil && last.err == nil && last.command.nameWords == 1 && last.command.subcommands == nil &&
			bytes.Equal(args[0], last.args[0]) {
			r.command = last.command
		} else {
			r.command = s.table.find(args)
		}
		if r.err = callError(r.command, args); r.err == nil {
			r.flags = r.command.Flags
			if keys := r.command.Keys; keys.First > 0 && keys.First <= keys.last(args) {
				r.keyAt = keys.First
			}
		} else {
			r.flags = Alone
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

// eachKey calls visit with the keys of r until it returns false.
func (s *Session) eachKey(r *request, visit func(keyspace.Key) bool) bool {
	if r.keyAt == 0 {
		return true
	}
	keys, ok := r.command.Keys, visit(r.key)
	for i, last := r.keyAt+keys.Step, keys.last(r.args); ok && i <= last; i += keys.Step {
		ok = visit(s.store.Key(r.args[i]))
	}
	return ok
}

// addShards adds the shards that r needs to shards.
func (s *Session) addShards(shards *keyspace.Shards, r *request) {
	if r.flags&AllShards != 0 {
		*shards = s.store.AllShards()
		return
	}
	s.eachKey(r, func(key keyspace.Key) bool {
		shards.Add(key)
		return true
	})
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
		alreadyHeld := r.sameKey && r.command.Keys == OneKey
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
		if !s.Tx.Computing() || s.eachKey(r, func(key keyspace.Key) bool {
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

// admit returns the reason, if any, why r may be neither run nor queued.
func (s *Session) admit(r *request) error {
	switch {
	case r.err != nil:
		return r.err
	case r.flags&DenyOOM != 0 && s.store.Budget.Full():
		return ErrOOM
	}
	return nil
}

func (s *Session) dispatch(r *request) {
	if err := s.admit(r); err != nil {
		s.reject(r, err)
		return
	}
	s.execute(r)
}

// execute runs the handler. Every command comes through here, whatever its source.
func (s *Session) execute(r *request) {
	c := &s.call
	c.Command, c.Args.request, c.Args.err, c.Args.next = r.command, r, nil, r.command.nameWords
	s.Tx.Begin(r.flags&ReadOnly != 0)
	if err := r.command.Run(c); err != nil {
		s.Reply.Error(ErrorText(err))
	}
	s.Tx.End(r.args)
}
