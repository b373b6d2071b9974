package keys

import (
	"bytes"
	"slices"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

var itself, star, arrow = []byte("#"), []byte("*"), []byte("->")

// A target is what a pattern of SORT leads to. It is good until the next one is followed.
type target struct {
	found  bool
	text   []byte         // a member, or a field's value
	stored *bitmap.Bitmap // or a key's string
}

// follow reads "#" as the member, "name:*" as a string and "name:*->field" as a hash's
// field, with the member in place of the star. A key of another type counts as missing.
func (s *sorter) follow(pattern, member []byte) target {
	prefix, rest, starred := bytes.Cut(pattern, star)
	if bytes.Equal(pattern, itself) {
		return target{found: true, text: member}
	} else if !starred {
		return target{}
	}
	suffix, field, _ := bytes.Cut(rest, arrow)
	if len(field) == 0 {
		suffix = rest
	}
	key := s.Tx.Store().Key(slices.Concat(prefix, member, suffix))
	if len(field) > 0 {
		hash, err := s.Tx.Collection(key, collection.Hash)
		if err != nil {
			return target{}
		}
		if s.stores { // or a replay would still find it
			hash.Expire([][]byte{field}, 1)
		}
		value, _, found := hash.Field(field)
		return target{found: found, text: value}
	}
	if !s.Tx.Exists(key) {
		return target{}
	}
	stored, err := s.Tx.Bitmap(key)
	if err != nil {
		return target{}
	}
	return target{found: true, stored: stored}
}

func (t target) reply(c *command.Call) {
	switch {
	case !t.found:
		c.Reply.Null()
	case t.stored != nil:
		c.ReplyRange(t.stored, 0, t.stored.Len())
	default:
		c.Reply.Bulk(t.text)
	}
}

func (t target) length() int {
	if t.stored != nil {
		return t.stored.Len()
	}
	return len(t.text)
}

func (t target) appendTo(dst []byte) []byte {
	if t.stored != nil {
		return t.stored.AppendRange(dst, 0, t.stored.Len())
	}
	return append(dst, t.text...)
}
