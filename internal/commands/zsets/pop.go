package zsets

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/zset"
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
		count, l = c.Args.Count(), withScores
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

// await is the handler of BZPOPMIN or BZPOPMAX.
func (e end) await(c *command.Call) error {
	p := elements.ParseWaitingPop(c)
	return elements.ServePop(c, &p, func(key keyspace.Key, set *zset.Set) {
		popped := e.span(set, 1)
		c.Reply.Array(3)
		c.Reply.Bulk(key.Name)
		flat.write(c, set.At(popped.from))
		e.dropPlainly(c, key, set, popped)
	})
}

func parseEnd(args *command.Args) end {
	if args.Word("MAX") {
		return highest
	}
	if !args.Word("MIN") {
		args.Fail(command.ErrSyntax)
	}
	return lowest
}

// zmpop is BZMPOP too.
func zmpop(c *command.Call) error {
	p, e := elements.ParseMultiPop(c, parseEnd)
	return elements.ServePop(c, &p, func(key keyspace.Key, set *zset.Set) {
		popped := e.span(set, p.Count)
		c.Reply.Array(2)
		c.Reply.Bulk(key.Name)
		nested.reply(c, set, popped, e.highest)
		e.dropPlainly(c, key, set, popped)
	})
}

// dropPlainly is drop, journalled as the plain command.
func (e end) dropPlainly(c *command.Call, key keyspace.Key, set *zset.Set, popped span) {
	e.drop(c, key, set, popped)
	c.Tx.Journal([]byte(e.name), key.Name, c.Tx.Decimal(int64(popped.len())))
}
