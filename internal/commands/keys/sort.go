package keys

import (
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

// A sorter is one run of SORT.
type sorter struct {
	*command.Call
	by                                  pattern // without a star to go by the elements themselves
	gets                                []pattern
	destination                         keyspace.Key
	offset, count                       int64
	alpha, descending, unsorted, stores bool

	needed    int // bytes, until the command ends
	rows      scratch.Loan[row]
	arena     scratch.Arena
	unnamed   []byte // room for the names of keys
	spelled   []byte // the latest long string
	usualGets [2]pattern
}

var sorters = scratch.Pool[sorter]{Reset: func(s *sorter) { *s = sorter{unnamed: s.unnamed} }}

func newSorter(c *command.Call) *sorter {
	s := sorters.Get()
	s.Call, s.count = c, -1
	s.gets = s.usualGets[:0]
	return s
}

func (s *sorter) release() {
	s.rows.Return()
	s.arena.Release()
	sorters.Put(s)
}

func sortKey(c *command.Call) error {
	key, s := c.Args.Key(), newSorter(c)
	defer s.release()
	if err := s.parse(&c.Args); err != nil {
		return err
	}
	rows, err := s.rank(key)
	if err != nil {
		return err
	}
	if err := c.LimitWork(len(rows)*len(s.gets), len(rows)*command.UsualPasses, "use fewer GET patterns, or LIMIT"); err != nil {
		return err
	}
	if s.stores {
		return s.store(rows)
	}
	s.reply(rows)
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
			s.by = s.readPattern("BY")
			s.unsorted = s.unsorted || !s.by.starred
		case a.Len() > 1 && a.Word("GET"):
			s.gets = append(s.gets, s.readPattern("GET"))
		case a.Len() > 1 && s.Command.Flags&command.Write != 0 && a.Word("STORE"):
			s.destination, s.stores = a.Key(), true
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	if len(s.gets) == 0 {
		s.gets = append(s.gets, pattern{itself: true})
	}
	return a.Done()
}

// hold counts memory that is needed until the command ends, once there is enough to matter.
func (s *sorter) hold(size int) error {
	s.needed += size
	return s.Tx.Hold(s.needed)
}

func (s *sorter) reply(rows []row) {
	const checkEvery = 256
	s.Reply.Array(len(rows) * len(s.gets))
	written := 0
	for i := range rows {
		for j := range s.gets {
			if written++; written%checkEvery == 0 && s.Reply.Broken() {
				return
			}
			s.follow(&s.gets[j], rows[i].member).reply(s.Call)
		}
	}
}

// collect keeps an empty string where a reply would have a null.
func (s *sorter) collect(rows []row, result *list.Builder) error {
	for i := range rows {
		for j := range s.gets {
			element, err := s.spell(s.follow(&s.gets[j], rows[i].member))
			if err == nil {
				err = s.hold(list.Cost(element))
			}
			if err != nil {
				return err
			}
			result.Add(element)
		}
	}
	return nil
}

func (s *sorter) store(rows []row) error {
	builder := list.NewBuilder()
	err := s.collect(rows, builder)
	result := builder.Finish()
	if err == nil {
		err = s.Tx.Reserve(result.Size())
	}
	if err != nil {
		return err
	}
	s.Tx.ExtendTo(s.destination)
	if s.Reply.Int(result.Len()); result.Len() == 0 {
		s.Tx.DeleteAsDel(s.destination)
	} else {
		s.Tx.Put(s.destination, keyspace.Item{Object: result})
		s.Tx.Changed(s.destination, list.Type.Event("sortstore"))
	}
	return nil
}
