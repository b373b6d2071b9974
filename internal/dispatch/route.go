package dispatch

import (
	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
)

const errCrossSlot command.Error = "CROSSSLOT Keys in request don't hash to the same slot"

// A Router knows which slots of a cluster this server serves. It is asked under the slot's shard, so
// whoever changes its answer under that shard knows that no command still runs by the old one.
type Router interface {
	// Route returns nil, or the redirection or error to reply with. A replica of the slot's owner
	// serves the request only if replicaWillDo.
	Route(slot int, replicaWillDo bool) error
}

// A misrouted error keeps its first word even when it ends a transaction, since clients act on that.
type misrouted struct{ error }

func (m misrouted) Unwrap() error { return m.error }

// A slotSpan is the slots of some keys. The zero value is that of no key.
type slotSpan struct {
	slot      int
	any, many bool
}

func (s *slotSpan) add(slot int) { *s = slotSpan{slot, true, s.many || s.any && slot != s.slot} }

func (r *request) addSlots(span *slotSpan) {
	if r.first != nil {
		span.add(hashslot.Of(r.first.Key.Name))
	} else if r.command.Keys.Any() { // r.keys has neither shard channels nor all of very many keys
		for i := range r.command.Keys.Indexes(r.args) {
			span.add(hashslot.Of(r.args[i]))
		}
	}
}

// route returns why this server may not run r, or for EXEC, the commands that it has queued.
func (s *Session) route(r *request) error {
	var span slotSpan
	flags := r.flags
	if flags&command.RunsQueue != 0 {
		span, flags = s.multi.slots, s.multi.flags
	} else {
		r.addSlots(&span)
	}
	switch {
	case span.many:
		return errCrossSlot
	case !span.any:
		return nil
	}
	onlyChannels := r.flags&command.PubSub != 0
	return s.conditions.Router.Route(span.slot, onlyChannels || s.ReadsReplicas && flags&command.Write == 0)
}
