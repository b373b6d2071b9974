package zsets

import (
	"slices"
	"strconv"
	"unsafe"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/zset"
)

const entrySize = int(unsafe.Sizeof(zset.Entry{}))

// A query is ZRANGE or one of its relatives.
type query struct {
	by       measure
	backward bool
	open     bool // options may still choose the measure and the direction
	stores   bool

	scored         bool
	skipped, count int
}

func (q *query) parseOptions(args *command.Args) {
	for q.count = -1; args.More(); {
		switch {
		case !q.stores && args.Word("WITHSCORES"):
			q.scored = true
		case args.Len() > 2 && args.Word("LIMIT"):
			q.skipped, q.count = int(args.Int()), int(args.Int())
		case q.open && !q.backward && args.Word("REV"):
			q.backward = true
		case q.open && q.by == byRank && args.Word("BYSCORE"):
			q.by = byScore
		case q.open && q.by == byRank && args.Word("BYLEX"):
			q.by = byLex
		default:
			args.Fail(command.ErrSyntax)
		}
	}
	switch {
	case q.by == byRank && q.count != -1:
		args.Fail(command.Error("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"))
	case q.by == byRank:
		q.skipped = 0
	case q.by == byLex && q.scored:
		args.Fail(command.Error("ERR syntax error, WITHSCORES not supported in combination with BYLEX"))
	}
}

// find reads the arguments from the key on, and returns the set and what they select of it.
func (q *query) find(c *command.Call) (*zset.Set, span, error) {
	key, first, last := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes()
	q.parseOptions(&c.Args)
	in := parseInterval(&c.Args, q.by, q.backward, first, last)
	if err := c.Args.Done(); err != nil {
		return nil, span{}, err
	}
	if q.stores {
		c.Tx.CountRead(key)
	}
	set, err := lookUp(c, key)
	return set, in.within(set).part(q.skipped, q.count, q.backward), err
}

func (q query) reply(c *command.Call) error {
	set, found, err := q.find(c)
	if err == nil {
		scoredIf(q.scored).reply(c, set, found, q.backward)
	}
	return err
}

func zrangestore(c *command.Call) error {
	destination, q := c.Args.Key(), query{open: true, stores: true}
	set, found, err := q.find(c)
	if err == nil {
		err = c.Tx.Hold(found.len() * entrySize)
	}
	if err != nil {
		return err
	}
	arbitrary := q.by.arbitraryIn(set)
	entries := set.Slice(found.from, found.to)
	defer entries.Return()
	if limits := limitsOf(c); q.by != byRank || found.len() <= limits.Entries { // or else Redis starts with a large set
		zset.AsIfAdded(entries.Items, q.backward, limits)
	}
	err = store(c, destination, entries.Items)
	if err == nil && arbitrary {
		journalByRank(c, "ZRANGESTORE", c.Args.All()[1:3], found)
	}
	return err
}

// arbitraryIn reports whether what a range selects depends on the shape of the set, which a
// replay does not reproduce. That is so of strings where scores differ.
func (by measure) arbitraryIn(set *zset.Set) bool {
	return by == byLex && set.Len() > 1 && set.At(0).Score != set.At(set.Len()-1).Score
}

// journalByRank journals a command that takes keys and then a range of ranks.
func journalByRank(c *command.Call, name string, keys [][]byte, s span) {
	if s.len() == 0 {
		s = span{1, 1} // a stop of -1 would mean the end
	}
	ends := [][]byte{strconv.AppendInt(nil, int64(s.from), 10), strconv.AppendInt(nil, int64(s.to-1), 10)}
	c.Tx.Journal(slices.Concat([][]byte{[]byte(name)}, keys, ends)...)
}

// count is the handler of ZCOUNT or ZLEXCOUNT.
func (by measure) count(c *command.Call) error {
	_, found, err := (&query{by: by}).find(c)
	if err == nil {
		c.Reply.Int(found.len())
	}
	return err
}

// remove is the handler of ZREMRANGEBYRANK and its like.
func (by measure) remove(c *command.Call) error {
	key, in := c.Args.Key(), parseInterval(&c.Args, by, false, c.Args.Bytes(), c.Args.Bytes())
	if err := c.Args.Done(); err != nil {
		return err
	}
	set, err := edit(c, key)
	if err != nil {
		return err
	}
	found := in.within(set)
	if found.len() > 0 {
		arbitrary := by.arbitraryIn(set)
		set.Cut(found.from, found.to)
		if shrunk(c, key, set, c.Command.Name); arbitrary {
			journalByRank(c, "ZREMRANGEBYRANK", c.Args.All()[1:2], found)
		}
	}
	c.Reply.Int(found.len())
	return nil
}
