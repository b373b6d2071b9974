package keys

import (
	"bytes"
	"cmp"

	"github.com/bitloom/bitloom/internal/base/order"
)

// A row is an element to be sorted: by weight, then score, then itself.
type row struct {
	member []byte
	weight []byte // nil, which comes first, if there is none
	score  float64
}

func compareRows(a, b *row) int {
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

func (s *sorter) compare(a, b *row) int {
	if s.descending {
		a, b = b, a
	}
	return compareRows(a, b)
}

// text returns what ALPHA sorts a row by first.
func (s *sorter) text(r *row) []byte {
	if s.by.starred {
		return r.weight
	}
	return r.member
}

func (s *sorter) order(rows []row) {
	var shared []byte
	if s.alpha && len(rows) > 0 {
		shared = s.text(&rows[0])
		for i := range rows {
			shared = order.SharedPrefix(shared, s.text(&rows[i]))
		}
	}
	order.Sort(rows, func(r *row) (short uint64) {
		if s.alpha {
			short = order.Text(s.text(r)[len(shared):])
		} else {
			short = order.Number(r.score)
		}
		if s.descending {
			return ^short
		}
		return short
	}, s.compare)
}
