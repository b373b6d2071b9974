package dispatch

import (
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
	err     error // why it cannot run
	flags   command.Flags
	// These outlast a wait.
	lazyWaits uint8
	deadline  *time.Time
	// These are what prefetching has found.
	prefetched bool
	first      keyspace.Lookup
	hint       command.Hint
}

// A batch is up to RunLength requests.
type batch struct {
	requests [RunLength]request
	keys     []keyspace.Key // of all of them
	length   int
}

// resolve fills b from commands.
func (s *Session) resolve(b *batch, commands [][][]byte) []request {
	b.length = len(commands)
	for i, args := range commands {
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
			b.keys = append(b.keys, s.store.Key(args[at]))
		} else if r.flags&command.PubSub == 0 {
			s.hashKeys(b, r)
		}
		r.keys = b.keys[start:]
	}
	return b.requests[:b.length]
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
func (b *batch) forget() {
	clear(b.requests[:b.length])
	clear(b.keys)
	if b.keys, b.length = b.keys[:0], 0; cap(b.keys) > 2*maxKeys {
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
		for _, key := range run[i].keys {
			probes.Add(s.Tx, key)
		}
	}
	probes.Load()
	for i := range run {
		r := &run[i]
		if r.prefetched = true; len(r.keys) > 0 && r.command.Prefetch != nil {
			if object := s.Tx.Find(r.keys[0], &r.first); object != nil {
				r.hint = r.command.Prefetch(object, r.args)
			}
		}
	}
}
