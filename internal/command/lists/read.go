package lists

import (
	"bytes"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/list"
)

// none is what a missing key reads as. It never changes.
var none = new(list.List)

func readList(c *command.Call, key keyspace.Key) (*list.List, error) {
	if err := c.Args.Err(); err != nil {
		return none, err
	}
	l, found, err := keyspace.Read[*list.List](c.Tx, key)
	if !found {
		l = none
	}
	return l, err
}

func llen(c *command.Call) error {
	l, err := readList(c, c.Args.Key())
	return replyInt(c, l.Len(), err)
}

// parseIndex reads an index that may count from the tail, and reports whether l has it.
func parseIndex(a *command.Args, l *list.List) (index int, inside bool) {
	if index = int(a.Int()); index < 0 {
		index += l.Len()
	}
	return index, index >= 0 && index < l.Len()
}

func lindex(c *command.Call) error {
	l, err := readList(c, c.Args.Key())
	if err != nil {
		return err
	}
	switch index, inside := parseIndex(&c.Args, l); {
	case l != none && c.Args.Err() != nil:
		return c.Args.Err()
	case inside:
		c.Reply.Bulk(l.At(index))
	default:
		c.Reply.Null()
	}
	return nil
}

// span resolves inclusive indexes, of which negative ones count from the tail.
func span(start, stop int64, l *list.List) (skip, count int) {
	if stop < -int64(l.Len()) {
		return 0, 0
	}
	from, to := command.ClampedSpan(start, stop, int64(l.Len()))
	return int(from), int(to - from)
}

func lrange(c *command.Call) error {
	key, start, stop := c.Args.Key(), c.Args.Int(), c.Args.Int()
	l, err := readList(c, key)
	if err != nil {
		return err
	}
	skip, count := span(start, stop, l)
	replyElements(c, l, list.Left, skip, count)
	return nil
}

// parseDirected reads a number whose sign says from which end it counts.
func parseDirected(a *command.Args) (from list.End, n int) {
	switch n = int(a.Int()); {
	case n == math.MinInt64:
		a.Fail(command.Errorf("ERR value is out of range, value must between %d and %d", -math.MaxInt64, math.MaxInt64))
	case n < 0:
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
