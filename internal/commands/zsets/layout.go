package zsets

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A layout says how a reply lists entries.
type layout uint8

const (
	membersOnly layout = iota
	withScores         // pairs, which only RESP3 nests
	flat               // pairs, never nested
	nested             // pairs, always nested
)

func scoredIf(scored bool) layout {
	if scored {
		return withScores
	}
	return membersOnly
}

// start begins a reply of count entries.
func (l layout) start(c *command.Call, count int) {
	if l == flat {
		count *= 2
	}
	elements.StartPairs(c, count, l == withScores)
}

func (l layout) write(c *command.Call, e zset.Entry) {
	if l == nested || l == withScores && c.Reply.RESP3 {
		c.Reply.Array(2)
	}
	if c.Reply.Bulk(e.Member); l != membersOnly {
		c.Reply.Double(e.Score)
	}
}

// reply lists the entries of a span.
func (l layout) reply(c *command.Call, set *zset.Set, s span, backward bool) {
	l.start(c, s.len())
	set.Walk(s.from, s.to, backward, func(e zset.Entry) bool {
		l.write(c, e)
		return true
	})
}
