package keys

import (
	"bytes"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/list"
	"github.com/bitloom/bitloom/internal/memory"
)

// A sorter is one run of SORT.
type sorter struct {
	*command.Call
	by                                  []byte // nil to go by the elements themselves
	gets                                [][]byte
	destination                         keyspace.Key
	offset, count                       int64
	alpha, descending, unsorted, stores bool
	transient                           memory.Buffer
}

func sortKey(c *command.Call) error {
	key, s := c.Args.Key(), sorter{Call: c, count: -1, transient: c.Tx.Store().Budget.NewBuffer()}
	defer func() { s.transient.Release(s.transient.Size()) }()
	if err := s.parse(&c.Args); err != nil {
		return err
	}
	rows, err := s.rank(key, make([]row, 0, fewRows))
	if err != nil {
		return err
	}
	if err := c.LimitWork(len(rows)*len(s.gets), len(rows)*command.UsualPasses, "use fewer GET patterns, or LIMIT"); err != nil {
		return err
	}
	if s.stores {
		return s.store(rows)
	}
	c.Reply.Array(len(rows) * len(s.gets))
	for i := 0; i < len(rows) && !c.Reply.Broken(); i++ {
		for _, pattern := range s.gets {
			s.follow(pattern, rows[i].member).reply(c)
		}
	}
	return nil
}

// sortsAlone reports whether no option could lead to another key.
func sortsAlone(args [][]byte) bool {
	return !slices.ContainsFunc(args[2:], func(arg []byte) bool {
		return command.IsWord(arg, "BY") || command.IsWord(arg, "GET") || command.IsWord(arg, "STORE")
	})
}

var onlyItself = [][]byte{itself}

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
			s.destination, s.stores = a.Key(), true
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	if s.gets == nil {
		s.gets = onlyItself
	}
	return a.Done()
}

// hold counts memory that is needed until the command ends.
func (s *sorter) hold(size int) error { return s.transient.Resize(s.transient.Size() + size) }

// store keeps an empty string where a reply would have a null.
func (s *sorter) store(rows []row) error {
	result, before := new(list.List), s.transient.Size()
	var room []byte
	for i := range rows {
		for _, pattern := range s.gets {
			element := s.follow(pattern, rows[i].member)
			if err := s.transient.Resize(before + result.Size() + element.length()); err != nil {
				return err
			}
			room = element.appendTo(room[:0])
			result.Push(list.Right, room)
		}
	}
	s.transient.Release(s.transient.Size())
	if err := s.Tx.Reserve(result.Size()); err != nil {
		return err
	}
	if s.Reply.Int(result.Len()); result.Len() == 0 {
		s.Tx.DeleteAsDel(s.destination)
	} else {
		s.Tx.Put(s.destination, keyspace.Item{Object: result})
		s.Tx.Changed(s.destination, "sortstore")
	}
	return nil
}
