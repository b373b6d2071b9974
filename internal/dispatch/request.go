package dispatch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// maxKeys of one command are hashed beforehand. One with more would need nearly every shard, so takes them all.
const maxKeys = 4 * keyspace.MaxShards

// A request is a command that has been looked up.
type request struct {
	args    [][]byte
	command *command.Command
	keys    []keyspace.Key
	first   *keyspace.Lookup // if it has exactly one key
	err     error            // why it cannot run
	flags   command.Flags

	repeatsKey bool // of an earlier request
	prefetched bool
	hint       command.Hint
	// These outlast a wait.
	readAhead bool
	lazyWaits uint8
	deadline  *time.Time
}

// A batch is up to RunLength requests. Pipelines keep coming back to a few keys, such as today's
// bitmap, so a key is hashed and looked up once for all the requests that use it alone.
type batch struct {
	requests []request
	keys     []keyspace.Key // of all of them
	lookups  []keyspace.Lookup
	byEnding [128]uint8 // one more than an index of lookups, or zero
}

// lookUp returns the Lookup of a name, and whether an earlier request had it too.
func (b *batch) lookUp(store *keyspace.Store, name []byte) (f *keyspace.Lookup, repeated bool) {
	slot := &b.byEnding[endingOf(name)*0x9e3779b97f4a7c15>>57]
	if *slot != 0 && bytes.Equal(b.lookups[*slot-1].Key.Name, name) {
		return &b.lookups[*slot-1], true
	}
	b.lookups = b.lookups[:len(b.lookups)+1]
	*slot, f = uint8(len(b.lookups)), &b.lookups[len(b.lookups)-1]
	f.Key = store.Key(name)
	return f, false
}

// endingOf is a quick stand-in for a hash. Names that share it only miss a saving.
func endingOf(name []byte) (ending uint64) {
	if n := len(name); n >= 16 {
		return binary.LittleEndian.Uint64(name[n-8:]) + 3*binary.LittleEndian.Uint64(name[n-16:])
	} else if n >= 8 {
		return binary.LittleEndian.Uint64(name[n-8:]) + 3*binary.LittleEndian.Uint64(name)
	}
	for _, c := range name {
		ending = ending<<8 | uint64(c)
	}
	return ending
}

// resolve fills b from the first of the commands: all of them, unless they have so many keys that
// those would not stay in the cache.
func (s *Session) resolve(b *batch, commands [][][]byte) []request {
	if cap(b.requests) < len(commands) { // so a client that never pipelines holds room for one
		room := min(1<<bits.Len(uint(len(commands)-1)), RunLength)
		b.requests, b.lookups = make([]request, 0, room), make([]keyspace.Lookup, 0, room)
	}
	b.requests = b.requests[:len(commands)]
	for i, args := range commands {
		if len(b.keys) >= maxKeys/2 {
			b.requests = b.requests[:i]
			break
		}
		r := &b.requests[i]
		r.args = args
		if r.command, r.err = s.table.Resolve(args); r.err != nil {
			r.flags = command.Alone | anyCommand
			if r.command != nil { // even with the wrong arguments, EXEC ends a transaction
				r.flags |= r.command.Flags & command.RunsQueue
			}
			continue
		}
		r.flags = r.command.Flags | anyCommand
		start := len(b.keys)
		if at, single := r.command.Keys.Single(); single && at < len(args) {
			r.first, r.repeatsKey = b.lookUp(s.store, args[at])
			b.keys = append(b.keys, r.first.As(args[at]))
		} else if r.command.Keys.Any() && r.flags&command.PubSub == 0 {
			s.hashKeys(b, r)
		}
		r.keys = b.keys[start:]
	}
	return b.requests
}

// anyCommand is a flag that every request has.
const anyCommand command.Flags = 1 << 31

func (s *Session) hashKeys(b *batch, r *request) {
	most := len(b.keys) + maxKeys
	for i := range r.command.Keys.Indexes(r.args) {
		if len(b.keys) == most {
			r.flags |= command.AllShards
			return
		}
		b.keys = append(b.keys, s.store.Key(r.args[i]))
	}
}

// forget empties the batch, so that it keeps neither a read buffer nor a deleted value alive.
func (b *batch) forget(l *keyspace.Locker) {
	l.ForgetLookups()
	clear(b.requests)
	clear(b.lookups)
	clear(b.byEnding[:])
	clear(b.keys)
	if b.requests, b.lookups, b.keys = b.requests[:0], b.lookups[:0], b.keys[:0]; cap(b.keys) > 2*maxKeys {
		b.keys = nil
	}
}

// prefetch starts the cache misses of a whole run, so that they overlap.
func (s *Session) prefetch(run []request) {
	if run[0].prefetched || len(run) == 1 && len(run[0].keys) < 2 {
		return
	}
	var probes keyspace.Probes
	for i := range run {
		if r := &run[i]; !r.repeatsKey {
			for _, key := range r.keys {
				probes.Add(s.Tx, key)
			}
		}
	}
	probes.Load()
	for i := range run {
		r := &run[i]
		if r.prefetched = true; r.first != nil && r.command.Prefetch != nil {
			if object := s.Tx.Find(r.first); object != nil {
				r.hint = r.command.Prefetch(object, r.args)
			}
		}
	}
}
