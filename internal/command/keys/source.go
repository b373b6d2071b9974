package keys

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/list"
	"github.com/bitloom/bitloom/internal/zset"
)

// A source is what SORT can sort.
type source struct {
	length  int
	ordered bool
	// walk passes over skip elements and yields count. They stay valid until the key changes.
	walk func(backward bool, skip, count int, yield func([]byte) bool)
}

func (s *sorter) open(key keyspace.Key) (source, error) {
	if s.Command.Flags&command.Write != 0 {
		s.Tx.CountRead(key)
	}
	item, found := s.Tx.Get(key)
	if !found {
		return listSource(new(list.List)), nil
	}
	switch object := item.Object.(type) {
	case *list.List:
		return listSource(object), nil
	case *zset.Set:
		return zsetSource(object), nil
	}
	if set, ok := collection.Open(item.Object); ok && set.Kind() == collection.Set {
		return setSource(set), s.hold(item.Object.Size())
	}
	return source{}, keyspace.ErrWrongType
}

func listSource(l *list.List) source {
	return source{l.Len(), true, func(backward bool, skip, count int, yield func([]byte) bool) {
		from := list.Left
		if backward {
			from = list.Right
		}
		l.Walk(from, skip, count, yield)
	}}
}

func zsetSource(z *zset.Set) source {
	return source{z.Len(), true, func(backward bool, skip, count int, yield func([]byte) bool) {
		if backward {
			skip = z.Len() - skip - count
		}
		z.Walk(skip, skip+count, backward, func(e zset.Entry) bool { return yield(e.Member) })
	}}
}

// setSource copies the members, since a set keeps integers in binary.
func setSource(set collection.Collection) source {
	return source{set.Len(), false, func(_ bool, skip, count int, yield func([]byte) bool) {
		var digits collection.Digits
		for name := range set.Names {
			if skip--; skip >= 0 {
				continue
			}
			if count--; count < 0 || !yield(bytes.Clone(name.Bytes(&digits))) {
				return
			}
		}
	}}
}
