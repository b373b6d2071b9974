package dispatch

import (
	"context"
	"errors"
	"strings"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
)

// These are a Router's errors besides MOVED.
const (
	ErrSlotNotServed command.Error = "CLUSTERDOWN Hash slot not served"
	ErrClusterDown   command.Error = "CLUSTERDOWN The cluster is down"
)

const errCrossSlot command.Error = "CROSSSLOT Keys in request don't hash to the same slot"

// An Access is what a request does in its slot.
type Access uint8

// A replica of the slot's owner may serve ReadsReplica and Listens.
const (
	Writes       Access = iota
	Reads               // or runs a script, whose commands are routed in their turn
	ReadsReplica        // likewise, after READONLY
	Publishes           // to a shard channel
	Listens             // to a shard channel
)

// A Router knows which slots of a cluster this server serves. It is asked under the slot's shard, so
// whoever changes its answer under that shard knows that no command still runs by the old one.
type Router interface {
	// Route returns nil, or the redirection or error to reply with.
	Route(slot int, access Access) error
}

// A Hold is a Router's answer while it does not know yet. The request waits, and is then routed again.
type Hold struct{ Until context.Context }

// Error is for a script, which cannot wait.
func (Hold) Error() string { return "TRYAGAIN The slot is changing hands" }

// RouteBy gives the session of c a Router of its own. The command must run Alone.
func RouteBy(c *command.Call, router Router) { sessionOf(c).router = router }

// Importing reports whether the session has a Router of its own, as that of a node which is moving slots here does.
func (s *Session) Importing() bool { return s.router != nil }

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
		span.add(r.first.Key.Slot())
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
	case !span.any, r.flags&command.PubSub != 0 && r.command.Name == "sunsubscribe":
		return nil
	case span.many:
		return errCrossSlot
	}
	err := s.conditions.Router.Route(span.slot, s.accessOf(flags))
	if _, held := err.(Hold); held && s.queues(r) { //nolint:errorlint // it is never wrapped
		return nil // EXEC waits instead
	}
	return err
}

func (s *Session) accessOf(flags command.Flags) Access {
	onlyChannels := flags&(command.PubSub|command.ReadOnly|command.Scripted) == command.PubSub
	switch {
	case flags&command.Write != 0:
		return Writes
	case onlyChannels && flags&command.MayReplicate != 0:
		return Publishes
	case onlyChannels:
		return Listens
	case s.ReadsReplicas:
		return ReadsReplica
	}
	return Reads
}

// route is for a command of a script, which may use keys that the script has not declared.
func (sc *Script) route(r *request) error {
	var span slotSpan
	if r.addSlots(&span); !span.any {
		return nil
	} else if span.many {
		return command.Errorf("ERR Command '%s' in script attempted to access keys that don't hash to the same slot", r.command.FullName())
	}
	switch err := sc.session.conditions.Router.Route(span.slot, sc.session.accessOf(r.flags)); {
	case errors.Is(err, ErrSlotNotServed):
		return command.Error("ERR Script attempted to access a slot not served")
	case errors.As(err, new(Hold)):
		return err
	case err != nil && strings.HasPrefix(err.Error(), "CLUSTERDOWN"):
		return command.Error("ERR Script attempted to execute a command while the cluster is down")
	case err != nil:
		return command.Error("ERR Script attempted to access a non local key in a cluster node")
	case sc.OneSlot && sc.slots.any && sc.slots.slot != span.slot:
		return command.Error("ERR Script attempted to access keys that do not hash to the same slot")
	}
	sc.slots.add(span.slot)
	return nil
}

// Reroute ends a wait for keys that the server no longer serves, so that the command is redirected.
// Any goroutine may call it.
func (s *Session) Reroute() {
	s.endWait(nil, func(p *parking) bool {
		return p.cause == blocked && len(p.wait.Keys) > 0 && s.conditions.Router != nil &&
			s.conditions.Router.Route(p.wait.Keys[0].Slot(), s.accessOf(p.request.flags)) != nil
	})
}
