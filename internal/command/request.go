package command

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// maxHashedKeys bounds the keys of a run that are hashed once and prefetched. Any more
// are hashed when they are needed.
const maxHashedKeys = 256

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
	length   int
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
	b.length, b.keys, s.call.Args.keys = len(commands), keys, keys
	return b.requests[:b.length]
}

func (s *Session) appendKeys(keys []keyspace.Key, r *request) []keyspace.Key {
	at := &r.command.Keys
	for i, last := r.keyAt, at.last(r.args); i <= last && (i == r.keyAt || len(keys) < maxHashedKeys); i += at.Step {
		keys = append(keys, s.store.Key(r.args[i]))
	}
	return keys
}

// forget keeps the batch from holding a large read buffer alive.
func (b *batch) forget() {
	for i := range b.length {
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
