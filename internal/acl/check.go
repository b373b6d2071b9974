package acl

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
)

// A Reason is why a client is refused.
type Reason uint8

// The reasons. Where selectors refuse a command for different ones, the later is reported.
const (
	permitted Reason = iota
	DeniedCommand
	DeniedKey
	DeniedAuth
	DeniedChannel
	deniedOption // one that may read any key, which is neither logged nor counted
)

// A verdict is the outcome of a check.
type verdict struct {
	reason Reason
	object []byte // the key or channel at fault
	passed int    // how many came before it
}

// check finds a selector that allows all of a command, or else the one that comes closest.
func (r *rules) check(v *vocabulary, c *command.Command, args [][]byte) verdict {
	closest := verdict{reason: DeniedCommand}
	index, known := v.index[c]
	for i := range r.selectors {
		s := &r.selectors[i]
		if !known || !s.allowsCommand(index, c, args) {
			continue
		}
		got := s.checkArguments(c, args)
		if got.reason == permitted {
			return got
		}
		if got.reason > closest.reason || got.reason == closest.reason && got.passed > closest.passed {
			closest = got
		}
	}
	return closest
}

func (s *selector) allowsCommand(index int, c *command.Command, args [][]byte) bool {
	return s.allowed[index] || c.Flags&command.NoAuth != 0 || len(args) > 1 &&
		slices.ContainsFunc(s.firstArguments[index], func(allowed string) bool { return command.IsWord(args[1], allowed) })
}

func (s *selector) checkArguments(c *command.Command, args [][]byte) (v verdict) {
	if !s.allKeys {
		c.VisitKeys(args, func(key []byte, use command.KeyUse) bool {
			if !s.allowsKey(key, needs(use)) {
				v.reason, v.object = DeniedKey, key
				return false
			}
			v.passed++
			return true
		})
	}
	if c.Channels != nil {
		channels, arePatterns := c.Channels(args)
		for i, channel := range channels {
			if !s.allowsChannel(channel, arePatterns) {
				return verdict{DeniedChannel, channel, i}
			}
		}
	}
	if v.reason == permitted && c.AnyKeyOption != nil && c.AnyKeyOption(args) != "" && !s.readsAllKeys() {
		v.reason = deniedOption
	}
	return v
}

func needs(use command.KeyUse) (p permission) {
	if use.Reads() {
		p |= read
	}
	if use.Writes() {
		p |= write
	}
	return p
}

// allowsKey wants one pattern that grants all that is needed.
func (s *selector) allowsKey(key []byte, needed permission) bool {
	return slices.ContainsFunc(s.keys, func(p keyPattern) bool {
		return p.grants&needed == needed && p.glob.Match(key)
	})
}

func (s *selector) readsAllKeys() bool {
	return s.allKeys || slices.ContainsFunc(s.keys, func(p keyPattern) bool { return p.grants&read != 0 && p.glob.String() == "*" })
}

// allowsChannel allows a pattern only if a rule has it word for word.
func (s *selector) allowsChannel(name []byte, isPattern bool) bool {
	return s.allChannels || slices.ContainsFunc(s.channels, func(allowed *glob.Pattern) bool {
		if isPattern {
			return allowed.String() == string(name)
		}
		return allowed.Match(name)
	})
}
