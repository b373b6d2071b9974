package pubsub

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
)

// Replicated returns the commands by which a primary's messages reach a replica's subscribers.
func (h *Hub) Replicated() command.Family {
	family := h.Family()
	family.Commands = slices.DeleteFunc(family.Commands, func(c command.Command) bool { return c.Flags&command.MayReplicate == 0 })
	return family
}
