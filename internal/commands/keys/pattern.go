package keys

import (
	"bytes"
	"errors"
	"slices"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bulkreply"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

var star, arrow = []byte("*"), []byte("->")

// A pattern leads from a member to a string: "#" to the member, "name:*" to a key's string
// and "name:*->field" to a hash's field, with the member in place of the star. Any other
// leads nowhere.
type pattern struct {
	itself, starred       bool
	prefix, suffix, field []byte
}

func parsePattern(text []byte) pattern {
	prefix, rest, starred := bytes.Cut(text, star)
	suffix, field, _ := bytes.Cut(rest, arrow)
	if len(field) == 0 {
		suffix = rest
	}
	return pattern{string(text) == "#", starred, prefix, suffix, field}
}

// readPattern refuses, in a cluster, a pattern that could lead out of the sorted key's slot.
func (s *sorter) readPattern(option string) pattern {
	text := s.Args.Bytes()
	p := parsePattern(text)
	if namesKeys := p.starred || option == "GET" && !p.itself; namesKeys && s.Settings().ClusterEnabled && !s.Replaying() {
		if slot, fixed := hashslot.OfPattern(text); !fixed || slot != hashslot.Of(s.Args.All()[1]) {
			s.Args.Fail(command.Errorf("ERR %s option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.", option))
		}
	}
	return p
}

// A target is what a pattern leads to. It is good until the next one is followed.
type target struct {
	text []byte
	long *bitmap.Bitmap // in place of the text
	err  error          // or why it cannot be read
}

func (t target) found() bool { return t.text != nil || t.long != nil || t.err != nil }

func textTarget(text []byte) target {
	if text == nil {
		text = []byte{}
	}
	return target{text: text}
}

// follow counts a key of another type as missing.
func (s *sorter) follow(p *pattern, member []byte) target {
	if !p.starred {
		if p.itself {
			return textTarget(member)
		}
		return target{}
	}
	key := s.Tx.Store().Key(s.nameFor(p, member))
	if s.Tx.ExtendTo(key); len(p.field) > 0 {
		return s.field(key, p.field)
	}
	stored, found, err := s.Tx.String(key)
	if !found || errors.Is(err, keyspace.ErrWrongType) {
		return target{}
	}
	if err == nil && stored.Cold() != nil {
		err = stored.Verify()
	}
	if err != nil {
		return target{err: command.Unreadable(key.Name, err)}
	}
	if text, flat := stored.Flat(); flat && len(text) <= resp.MaxCopied {
		return textTarget(text)
	}
	return target{long: stored}
}

// nameFor never uses the same bytes twice, since the Tx may keep a key beyond the handler's end.
func (s *sorter) nameFor(p *pattern, member []byte) []byte {
	const atOnce = 4 << 10
	if length := len(p.prefix) + len(member) + len(p.suffix); length > cap(s.unnamed) {
		if length > atOnce {
			return slices.Concat(p.prefix, member, p.suffix)
		}
		s.unnamed = make([]byte, 0, atOnce)
	}
	name := append(append(append(s.unnamed, p.prefix...), member...), p.suffix...)
	s.unnamed = name[len(name):]
	return name
}

func (s *sorter) field(key keyspace.Key, name []byte) target {
	hash, err := s.Tx.Collection(key, collection.Hash)
	if err != nil {
		return target{}
	}
	if s.stores { // or a replay would still find it
		hash.Expire([][]byte{name}, 1)
	}
	if value, _, found := hash.Field(name); found {
		return textTarget(value)
	}
	return target{}
}

func (t target) reply(c *command.Call) {
	switch {
	case !t.found():
		c.Reply.Null()
	case t.err != nil: // the array has begun
		c.Reply.Error(t.err.Error())
	case t.long != nil:
		bulkreply.Range(c, t.long, 0, t.long.Len())
	default:
		c.Reply.Bulk(t.text)
	}
}

// keep returns a copy that lasts until the command ends.
func (s *sorter) keep(text []byte) ([]byte, error) {
	if err := s.hold(s.arena.Cost(len(text))); err != nil {
		return nil, err
	}
	return s.arena.Clone(text), nil
}

// spell returns the bytes of a target, which are good for as long as it is.
func (s *sorter) spell(t target) ([]byte, error) {
	if t.long == nil {
		return t.text, t.err
	}
	if err := s.hold(max(t.long.Len()-cap(s.spelled), 0)); err != nil {
		return nil, err
	}
	err := bitmap.Try(func() { s.spelled = t.long.AppendRange(s.spelled[:0], 0, t.long.Len()) })
	return s.spelled, err
}
