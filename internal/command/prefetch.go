package command

import "github.com/bitloom/bitloom/internal/types/value"

// cachedSize is how large a value stays in the cache when one command after another uses it.
const cachedSize = 64 << 10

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
