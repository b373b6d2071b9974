package zsets

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/zset"
)

// An end is where a set is popped.
type end struct {
	highest bool
	name    string // of the plain command, and of the event
}

var lowest, highest = end{false, "zpopmin"}, end{true, "zpopmax"}

// span returns the ranks of at most count entries at e.
func (e end) span(set *zset.Set, count int) span {
	return span{0, set.Len()}.part(0, count, e.highest)
}

// drop removes the entries that have been replied with.
func (e end) drop(c *command.Call, key keyspace.Key, set *zset.Set, popped span) {
	if popped.len() > 0 {
		set.Cut(popped.from, popped.to)
		shrunk(c, key, set, e.name)
	}
}

// pop is the handler of ZPOPMIN or ZPOPMAX.
func (e end) pop(c *command.Call) error {
	key, count, l := c.Args.Key(), 1, flat
	if c.Args.Len() == 1 {
		count, l = int(c.Args.IntIn(0, math.MaxInt64, command.Error("ERR value is out of range, must be positive"))), withScores
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	set, err := edit(c, key)
	if err != nil {
		return err
	}
	popped := e.span(set, count)
	l.reply(c, set, popped, e.highest)
	e.drop(c, key, set, popped)
	return nil
}

// A search pops from the first of several keys that exists.
type search struct {
	end
	keys     [][]byte
	count    int
	listed   bool // the entries have an array of their own
	blocks   bool
	deadline time.Time
}

func (s *search) run(c *command.Call) error {
	if err := c.Args.Done(); err != nil {
		return err
	}
	for _, name := range s.keys {
		key := c.Tx.Store().Key(name)
		set, err := edit(c, key)
		if err != nil {
			return err
		}
		if set.Len() > 0 {
			s.take(c, key, set)
			return nil
		}
	}
	if s.blocks {
		return c.Block(none.TypeName(), s.keys, s.deadline)
	}
	c.Reply.NullArray()
	return nil
}

func (s *search) take(c *command.Call, key keyspace.Key, set *zset.Set) {
	popped := s.span(set, s.count)
	if s.listed {
		c.Reply.Array(2)
		c.Reply.Bulk(key.Name)
		nested.reply(c, set, popped, s.highest)
	} else {
		c.Reply.Array(3)
		c.Reply.Bulk(key.Name)
		flat.write(c, set.At(popped.from))
	}
	s.drop(c, key, set, popped)
	if c.Tx.Journaling() {
		c.Tx.Journal([]byte(s.name), key.Name, c.Tx.Decimal(int64(popped.len())))
	}
}

// await is the handler of BZPOPMIN or BZPOPMAX.
func (e end) await(c *command.Call) error {
	s := search{end: e, keys: take(&c.Args, c.Args.Len()-1), count: 1, blocks: true, deadline: c.Args.Timeout()}
	return s.run(c)
}

// take reads count arguments, which must be there.
func take(args *command.Args, count int) [][]byte {
	taken := args.All()[len(args.All())-args.Len():][:count]
	for range count {
		args.Bytes()
	}
	return taken
}

// parseMany reads the arguments of ZMPOP.
func parseMany(args *command.Args) search {
	keys := int(args.IntIn(1, math.MaxInt64, command.Error("ERR numkeys should be greater than 0")))
	s := search{end: lowest, keys: take(args, min(keys, args.Len())), count: 1, listed: true}
	if args.Word("MAX") {
		s.end = highest
	} else if !args.Word("MIN") {
		args.Fail(command.ErrSyntax)
	}
	if args.Len() > 1 && args.Word("COUNT") {
		s.count = int(args.IntIn(1, math.MaxInt64, command.Error("ERR count should be greater than 0")))
	}
	args.Fail(args.Done())
	return s
}

func zmpop(c *command.Call) error {
	s := parseMany(&c.Args)
	return s.run(c)
}

func bzmpop(c *command.Call) error {
	timeout := c.Args // it is checked last
	c.Args.Bytes()
	s := parseMany(&c.Args)
	s.blocks, s.deadline = true, timeout.Timeout()
	c.Args.Fail(timeout.Err())
	return s.run(c)
}
