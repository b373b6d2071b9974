package lists

import (
	"bytes"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/list"
)

// parseDirected reads a number whose sign says from which end it counts.
func parseDirected(a *command.Args) (from list.End, n int) {
	if n = a.SignedCount(); n < 0 {
		return list.Right, -n
	}
	return list.Left, n
}

// orAll turns the zero that means no limit into one that is never reached.
func orAll(limit int) int {
	if limit == 0 {
		return math.MaxInt
	}
	return limit
}

// A search is for the elements that equal target, from the one of the given rank on.
type search struct {
	target              []byte
	from                list.End
	rank, limit, within int
}

// each calls visit with the index of each match, and counts them.
func (s search) each(l *list.List, visit func(index int)) (matches int) {
	index, step := 0, 1
	if s.from == list.Right {
		index, step = l.Len()-1, -1
	}
	l.Walk(s.from, 0, s.within, func(element []byte) bool {
		if bytes.Equal(element, s.target) {
			if s.rank--; s.rank <= 0 {
				visit(index)
				matches++
			}
		}
		index += step
		return matches < s.limit
	})
	return matches
}

const errRankZero command.Error = "ERR RANK can't be zero: use 1 to start from the first match, " +
	"2 from the second ... or use negative to start from the end of the list"

func lpos(c *command.Call) error {
	a := &c.Args
	key, s, counted := a.Key(), search{target: a.Bytes(), rank: 1, limit: 1, within: math.MaxInt}, false
	for a.More() {
		switch {
		case a.Len() > 1 && a.Word("RANK"):
			if s.from, s.rank = parseDirected(a); s.rank == 0 {
				a.Fail(errRankZero)
			}
		case a.Len() > 1 && a.Word("COUNT"):
			s.limit, counted = orAll(int(a.IntIn(0, math.MaxInt64, command.Error("ERR COUNT can't be negative")))), true
		case a.Len() > 1 && a.Word("MAXLEN"):
			s.within = orAll(int(a.IntIn(0, math.MaxInt64, command.Error("ERR MAXLEN can't be negative"))))
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	l, err := readList(c, key)
	if err != nil {
		return err
	}
	if !counted {
		if s.each(l, c.Reply.Int) == 0 {
			c.Reply.Null()
		}
		return nil
	}
	// The usual few matches are kept. More are found again, which takes no memory.
	kept := make([]int, 0, 128)
	matches := s.each(l, func(index int) {
		if len(kept) < cap(kept) {
			kept = append(kept, index)
		}
	})
	if c.Reply.Array(matches); matches > len(kept) {
		s.each(l, c.Reply.Int)
		return nil
	}
	for _, index := range kept {
		c.Reply.Int(index)
	}
	return nil
}
