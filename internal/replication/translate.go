package replication

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
)

// Adapt returns the families with the handlers of some writes wrapped, so that a write that a
// replica lacks is relayed as standard commands or refused.
func (n *Node) Adapt(families []command.Family) []command.Family { return n.adapt(families, true) }

// adapt treats a write as ambiguous only if it comes from a Bitloom. What a Redis primary has
// sent is what it would send to any replica, and so may be passed on.
func (n *Node) adapt(families []command.Family, fromBitloom bool) []command.Family {
	return wrapped(families, func(c *command.Command) handler {
		if c.Replica == nil || c.Replica == command.Redis70 || c.Replica == command.Rewritten {
			return c.Run
		}
		r := *c.Replica
		r.Ambiguous = either(fromBitloom, r.Ambiguous, nil)
		return n.translating(r, c.Run)
	})
}

// wrapped returns a copy of the families in which each command has the handler that wrap gives it.
func wrapped(families []command.Family, wrap func(*command.Command) handler) []command.Family {
	families = slices.Clone(families)
	for i := range families {
		commands := slices.Clone(families[i].Commands)
		for j := range commands {
			commands[j].Run = wrap(&commands[j])
		}
		families[i].Commands = commands
	}
	return families
}

type handler = func(*command.Call) error

func (n *Node) translating(r command.Replication, run handler) handler {
	return func(c *command.Call) error {
		leading := n.backlog.Leading()
		if !leading && !c.Replaying() {
			return run(c)
		}
		needed := r.Needs
		if r.NeedsIn != nil {
			needed |= r.NeedsIn(c.Args.All())
		}
		if r.Ambiguous != nil && r.Ambiguous(c.Args.All()) {
			needed |= feature.Extensions
		}
		lacked := either(leading, needed&feature.Set(n.dialect.avoided.Load()), 0)
		if lacked&^feature.Extensions != 0 {
			return command.Errorf("ERR A replica that is not Bitloom is attached, and cannot be sent %s", lacked&^feature.Extensions)
		}
		n.dialect.use(needed &^ lacked)
		if lacked == 0 {
			return run(c)
		}
		return c.Tx.Restate(func() error { return run(c) }, func() error { return r.Restate(c) })
	}
}
