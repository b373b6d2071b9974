package keys

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
)

const errScore command.Error = "ERR One or more scores can't be converted into double"

// A row is an element to be sorted: by weight, then score, then itself.
type row struct {
	member []byte
	weight []byte // nil, which comes first, if there is none
	score  float64
}

func compareRows(a, b row) int {
	switch {
	case a.weight != nil && b.weight != nil:
		if order := bytes.Compare(a.weight, b.weight); order != 0 {
			return order
		}
	case a.weight != nil:
		return 1
	case b.weight != nil:
		return -1
	}
	if a.score != b.score {
		return cmp.Compare(a.score, b.score)
	}
	return bytes.Compare(a.member, b.member)
}

// rank returns the rows that LIMIT leaves, in order.
func (s *sorter) rank(key keyspace.Key) ([]row, error) {
	from, err := s.open(key)
	if err != nil {
		return nil, err
	}
	if s.unsorted && !from.ordered && s.stores { // a set's own order would not replay
		s.unsorted, s.alpha, s.by = false, true, nil
	}
	skip := int(min(max(s.offset, 0), int64(from.length)))
	count := from.length - skip
	if s.count >= 0 {
		count = min(count, int(s.count))
	}
	if s.unsorted {
		return s.gather(from, s.descending, skip, count)
	}
	rows, err := s.gather(from, false, 0, from.length)
	for i := 0; i < len(rows) && err == nil; i++ {
		if err = s.weigh(&rows[i]); s.alpha && s.by != nil && from.ordered {
			if rows[i].score = float64(i); s.descending { // equal weights stay as they were
				rows[i].score = -rows[i].score
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if slices.SortFunc(rows, compareRows); s.descending {
		slices.Reverse(rows)
	}
	return rows[skip:][:count], nil
}

func (s *sorter) gather(from source, backward bool, skip, count int) ([]row, error) {
	if err := s.hold(count * int(unsafe.Sizeof(row{}))); err != nil {
		return nil, err
	}
	rows := make([]row, 0, count)
	from.walk(backward, skip, count, func(member []byte) bool {
		rows = append(rows, row{member: member})
		return true
	})
	return rows, nil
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
