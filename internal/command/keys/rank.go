package keys

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
)

const errScore command.Error = "ERR One or more scores can't be converted into double"

// rank returns the rows that LIMIT leaves, in order. A few are put in room.
func (s *sorter) rank(key keyspace.Key, room []row) ([]row, error) {
	from, err := s.open(key)
	if err != nil {
		return nil, err
	}
	if s.unsorted && !from.ordered && (s.stores || s.Session.InScript()) { // a set's own order would not repeat
		s.unsorted, s.alpha, s.by = false, true, nil
	}
	skip := int(min(max(s.offset, 0), int64(from.length)))
	count := from.length - skip
	if s.count >= 0 {
		count = min(count, int(s.count))
	}
	if s.unsorted {
		rows, err := s.makeRows(room, count)
		if err == nil {
			from.walk(s.descending, skip, count, func(member []byte) bool {
				rows = append(rows, row{member: member})
				return true
			})
		}
		return rows, err
	}
	rows, err := s.first(from, skip+count, room)
	if err != nil {
		return nil, err
	}
	return rows[skip:], nil
}

func (s *sorter) makeRows(room []row, capacity int) ([]row, error) {
	if capacity <= cap(room) {
		return room, nil
	}
	if err := s.hold(capacity * int(unsafe.Sizeof(row{})+unsafe.Sizeof(uint64(0)))); err != nil {
		return nil, err
	}
	return make([]row, 0, capacity), nil
}

// first returns the first n rows in order. Whenever it has collected about twice as many,
// it sorts them and keeps n, the last of which turns most later rows away.
func (s *sorter) first(from source, n int, room []row) ([]row, error) {
	step := 1.0
	if s.descending {
		step = -1
	}
	const slack = 32
	rows, err := s.makeRows(room, min(from.length, 2*n+slack))
	if err != nil {
		return nil, err
	}
	position, pruned := 0.0, false
	from.walk(false, 0, from.length, func(member []byte) bool {
		r := row{member: member}
		if err = s.weigh(&r); s.alpha && s.by != nil && from.ordered {
			r.score, position = position, position+step // equal weights stay as they were
		}
		if len(rows) == cap(rows) {
			s.order(rows)
			rows, pruned = rows[:n], true
		}
		if n > 0 && (!pruned || s.compare(&r, &rows[n-1]) < 0) {
			rows = append(rows, r)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	s.order(rows)
	return rows[:n], nil
}

// weigh gives a row its weight under ALPHA, and otherwise its score, which is zero for want of one.
func (s *sorter) weigh(r *row) error {
	text := r.member
	if s.by != nil {
		weight := s.follow(s.by, r.member)
		if err := s.hold(weight.length()); err != nil || !weight.found {
			return err
		}
		if text = weight.appendTo([]byte{}); s.alpha {
			r.weight = text
		}
	}
	if s.alpha {
		return nil
	}
	score, valid := command.ParseDouble(text)
	if !valid {
		return errScore
	}
	r.score = score
	return nil
}
