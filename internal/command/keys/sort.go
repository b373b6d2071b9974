package keys

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
)

const (
	errScore     command.Error = "ERR One or more scores can't be converted into double"
	errSortStore command.Error = "ERR SORT with STORE makes a list, and Bitloom has no lists"
)

// A sorter is one run of SORT, whose only possible source here is a set.
type sorter struct {
	*command.Call
	by                          []byte
	gets                        [][]byte
	offset, count               int64
	alpha, descending, unsorted bool
	transient                   memory.Buffer
}

type ranked struct {
	member, weight []byte
	weighed        bool
	score          float64
}

func sortSet(c *command.Call) error {
	key, s := c.Args.Key(), sorter{Call: c, count: -1, transient: c.Tx.Store().Budget.NewBuffer()}
	defer func() { s.transient.Release(s.transient.Size()) }()
	if err := s.parse(&c.Args); err != nil {
		return err
	}
	set, err := c.Tx.Collection(key, collection.Set)
	if err != nil {
		return err
	}
	rows, err := s.rank(&set)
	if err != nil {
		return err
	}
	rows = rows[min(max(s.offset, 0), int64(len(rows))):]
	if s.count >= 0 {
		rows = rows[:min(s.count, int64(len(rows)))]
	}
	c.Reply.Array(len(rows) * len(s.gets))
	for i := 0; i < len(rows) && !c.Reply.Broken(); i++ {
		for _, pattern := range s.gets {
			s.follow(pattern, rows[i].member).reply(c)
		}
	}
	return nil
}

func (s *sorter) parse(a *command.Args) error {
	for a.More() {
		switch {
		case a.Word("ASC"):
			s.descending = false
		case a.Word("DESC"):
			s.descending = true
		case a.Word("ALPHA"):
			s.alpha = true
		case a.Len() > 2 && a.Word("LIMIT"):
			s.offset, s.count = a.Int(), a.Int()
		case a.Len() > 1 && a.Word("BY"):
			s.by = a.Bytes()
			s.unsorted = s.unsorted || !bytes.Contains(s.by, star)
		case a.Len() > 1 && a.Word("GET"):
			s.gets = append(s.gets, a.Bytes())
		case a.Len() > 1 && s.Command.Flags&command.Write != 0 && a.Word("STORE"):
			a.Fail(errSortStore)
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	if s.by == nil {
		s.by = itself
	}
	if s.gets == nil {
		s.gets = [][]byte{itself}
	}
	return a.Done()
}

func (s *sorter) hold(size int) error { return s.transient.Resize(s.transient.Size() + size) }

func (s *sorter) rank(set *keyspace.Collection) ([]ranked, error) {
	if err := s.hold(set.Len() * int(unsafe.Sizeof(ranked{}))); err != nil {
		return nil, err
	}
	rows := make([]ranked, 0, set.Len())
	var digits collection.Digits
	for name := range set.Names {
		member := name.Bytes(&digits)
		if err := s.hold(len(member)); err != nil {
			return nil, err
		}
		rows = append(rows, ranked{member: bytes.Clone(member)})
	}
	if s.unsorted {
		return rows, nil
	}
	for i := range rows {
		if err := s.weigh(&rows[i]); err != nil {
			return nil, err
		}
	}
	if slices.SortFunc(rows, compareRanks); s.descending {
		slices.Reverse(rows)
	}
	return rows, nil
}

// weigh gives a row its weight under ALPHA, and otherwise its score, which is zero for want of one.
func (s *sorter) weigh(row *ranked) error {
	weight := s.follow(s.by, row.member)
	text := weight.text
	if weight.stored != nil {
		if err := s.hold(weight.stored.Len()); err != nil {
			return err
		}
		text = weight.stored.AppendRange(nil, 0, weight.stored.Len())
	}
	valid := true
	if s.alpha {
		row.weight, row.weighed = text, weight.found
	} else if weight.found {
		row.score, valid = command.ParseDouble(text)
	}
	if !valid {
		return errScore
	}
	return nil
}

func compareRanks(a, b ranked) int {
	switch {
	case a.score != b.score:
		return cmp.Compare(a.score, b.score)
	case a.weighed && !b.weighed:
		return 1
	case b.weighed && !a.weighed:
		return -1
	}
	return cmp.Or(bytes.Compare(a.weight, b.weight), bytes.Compare(a.member, b.member))
}
