package keys

import (
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A source is a list, a set, a sorted set or nothing.
type source struct {
	object  value.Object
	length  int
	ordered bool
}

func (s *sorter) open(key keyspace.Key) (source, error) {
	s.CountSource(key)
	item, found := s.Tx.Get(key)
	switch object := item.Object.(type) {
	case *list.List:
		return source{object, object.Len(), true}, nil
	case *zset.Set:
		return source{object, object.Len(), true}, nil
	}
	if set, ok := collection.Open(item.Object); ok && set.Kind() == collection.Set {
		return source{item.Object, set.Len(), false}, s.hold(item.Object.Size())
	}
	if found {
		return source{}, keyspace.ErrWrongType
	}
	return source{}, nil
}

// walk passes over skip elements and yields count. They stay valid until the key changes.
func (s *sorter) walk(from source, backward bool, skip, count int, yield func([]byte) bool) {
	switch object := from.object.(type) {
	case nil:
	case *list.List:
		end := list.Left
		if backward {
			end = list.Right
		}
		object.Walk(end, skip, count, yield)
	case *zset.Set:
		if backward {
			skip = from.length - skip - count
		}
		object.Walk(skip, skip+count, backward, func(e zset.Entry) bool { return yield(e.Member) })
	default:
		s.walkSet(object, skip, count, yield)
	}
}

// walkSet copies the members, since a set keeps integers in binary. Open has counted them.
func (s *sorter) walkSet(object value.Object, skip, count int, yield func([]byte) bool) {
	set, _ := collection.Open(object)
	var digits collection.Digits
	for name := range set.Names {
		if skip--; skip >= 0 {
			continue
		}
		if count--; count < 0 || !yield(s.arena.Clone(name.Bytes(&digits))) {
			return
		}
	}
}
