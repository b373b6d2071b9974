package verify

import (
	"context"
	"slices"
)

// glanceLen is the length from which a string is too long to be taken in at a glance.
const glanceLen = 256

// wholeKey is all of a short string, with its expiry. Any other key has no value in it.
var wholeKey = &aspect{read: oneByOne(func(s *server, p *piece, f *fact) {
	s.ask(func(reply any) {
		if len(text(reply)) < glanceLen {
			f.value = digest(text(reply))
		}
	}, "GETRANGE", p.key.name, 0, glanceLen-1)
	s.ask(func(reply any) {
		const missing = -2
		if f.expiry = max(number(reply), 0); number(reply) == missing {
			f.value = ""
		}
	}, "PEXPIRETIME", p.key.name)
})}

// glance confirms the usual key, a short string that is equal and at rest, as one piece.
// It returns the other keys, and passes no verdict on them.
func (c *comparison) glance(ctx context.Context, keys []*key) (others []*key, err error) {
	var pieces []*piece
	for _, k := range keys {
		c.servers[0].ask(func(kind any) {
			if text(kind) == "string" {
				pieces = append(pieces, &piece{key: k, place: place{aspect: wholeKey}})
			} else {
				others = append(others, k)
			}
		}, "TYPE", k.name)
	}
	if err := c.servers.flush(ctx); err != nil {
		return nil, err
	}
	for reading := range 2 {
		if err := c.read(ctx, pieces); err != nil {
			return nil, err
		}
		pieces = slices.DeleteFunc(pieces, func(p *piece) bool {
			doubtful := p.facts[0].value == "" || !p.equal(c.slack) || reading > 0 && p.changed
			if doubtful {
				others = append(others, p.key)
			}
			return doubtful
		})
	}
	return others, nil
}
