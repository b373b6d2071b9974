package keys

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/order"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const errScore command.Error = "ERR One or more scores can't be converted into double"

// rank returns the rows that LIMIT leaves, in order.
func (s *sorter) rank(key keyspace.Key) ([]row, error) {
	from, err := s.open(key)
	if err != nil {
		return nil, err
	}
	if s.unsorted && !from.ordered && (s.stores || s.Session.InScript) { // a set's own order would not repeat
		s.unsorted, s.alpha, s.by = false, true, pattern{}
	}
	skip := int(min(max(s.offset, 0), int64(from.length)))
	count := from.length - skip
	if s.count >= 0 {
		count = min(count, int(s.count))
	}
	if s.unsorted {
		rows, err := s.makeRows(count)
		if err == nil {
			s.walk(from, s.descending, skip, count, func(member []byte) bool {
				rows = rows[:len(rows)+1]
				rows[len(rows)-1].member = member
				return true
			})
		}
		return rows, err
	}
	rows, err := s.first(from, skip+count)
	if err != nil {
		return nil, err
	}
	return rows[skip:], nil
}

var rowPool scratch.Slices[row]

func (s *sorter) makeRows(capacity int) ([]row, error) {
	if err := s.hold(capacity * (int(unsafe.Sizeof(row{})) + order.BytesPerItem)); err != nil {
		return nil, err
	}
	s.rows = rowPool.Borrow(capacity)
	return s.rows.Items, nil
}

// first returns the first n rows in order. Whenever it has collected about twice as many,
// it sorts them and keeps n, the last of which turns most later rows away.
func (s *sorter) first(from source, n int) ([]row, error) {
	step := 1.0
	if s.descending {
		step = -1
	}
	const slack = 32
	rows, err := s.makeRows(min(from.length, 2*n+slack))
	if err != nil {
		return nil, err
	}
	position, pruned := 0.0, false
	s.walk(from, false, 0, from.length, func(member []byte) bool {
		if len(rows) == cap(rows) {
			s.order(rows)
			rows, pruned = rows[:n], true
		}
		rows = rows[:len(rows)+1]
		r := &rows[len(rows)-1]
		r.member, r.weight, r.score = member, nil, 0 // quicker than copying a whole row
		if err = s.weigh(r); s.alpha && s.by.starred && from.ordered {
			r.score, position = position, position+step // equal weights stay as they were
		}
		if n == 0 || pruned && s.compare(r, &rows[n-1]) >= 0 {
			rows = rows[:len(rows)-1]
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
func (s *sorter) weigh(r *row) (err error) {
	text := r.member
	if s.by.starred {
		weight := s.follow(&s.by, r.member)
		if text, err = s.spell(weight); err != nil || !weight.found() {
			return err
		}
		if s.alpha {
			r.weight, err = s.keep(text)
		}
	}
	if s.alpha {
		return err
	}
	score, valid := number.ParseDouble(text)
	if !valid {
		return errScore
	}
	r.score = score
	return nil
}
