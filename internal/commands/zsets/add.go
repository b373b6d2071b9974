package zsets

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/zset"
)

const errNaN command.Error = "ERR resulting score is not a number (NaN)"

// An addition is the options of a ZADD, and what has come of it.
type addition struct {
	nx, xx, gt, lt, ch, incr bool

	added, changed int
	accepted       bool    // the options let a score through
	score          float64 // the latest
}

func zadd(c *command.Call) error    { return (&addition{}).run(c) }
func zincrby(c *command.Call) error { return (&addition{incr: true}).run(c) }

// parseCondition reads one of the options that GEOADD has too.
func (a *addition) parseCondition(args *command.Args) bool {
	switch {
	case args.Word("NX"):
		a.nx = true
	case args.Word("XX"):
		a.xx = true
	case args.Word("CH"):
		a.ch = true
	default:
		return false
	}
	return true
}

func (a *addition) parseOption(args *command.Args) bool {
	switch {
	case a.parseCondition(args):
	case args.Word("GT"):
		a.gt = true
	case args.Word("LT"):
		a.lt = true
	case args.Word("INCR"):
		a.incr = true
	default:
		return false
	}
	return true
}

// parse appends the pairs of scores and members to entries.
func (a *addition) parse(args *command.Args, entries []zset.Entry) []zset.Entry {
	for more := true; more; {
		more = a.parseOption(args)
	}
	switch {
	case args.Len() == 0 || args.Len()%2 != 0:
		args.Fail(command.ErrSyntax)
	case a.nx && a.xx:
		args.Fail(command.Error("ERR XX and NX options at the same time are not compatible"))
	case a.gt && a.lt || a.nx && (a.gt || a.lt):
		args.Fail(command.Error("ERR GT, LT, and/or NX options at the same time are not compatible"))
	case a.incr && args.Len() > 2:
		args.Fail(command.Error("ERR INCR option supports a single increment-element pair"))
	}
	for args.More() {
		entries = append(entries, zset.Entry{Score: syntax.Double(args, command.ErrNotFloat), Member: args.Bytes()})
	}
	return entries
}

// decide applies the options to one member.
func (a *addition) decide(offered, old float64, found bool) (score float64, store bool) {
	if a.score = offered; found && a.nx || !found && a.xx {
		return 0, false
	}
	if found && a.incr {
		a.score += old
	}
	switch {
	case math.IsNaN(a.score), found && (a.gt && a.score <= old || a.lt && a.score >= old):
		return 0, false
	case !found:
		a.added++
	case a.score != old:
		a.changed++
	}
	a.accepted = true
	return a.score, true
}

func (a *addition) run(c *command.Call) error {
	key, entries := c.Args.Key(), make([]zset.Entry, 0, 4)
	if pairs := c.Args.Len() / 2; pairs > cap(entries) {
		loan := zset.Borrow(pairs)
		defer loan.Return()
		entries = loan.Items
	}
	entries = a.parse(&c.Args, entries)
	if err := c.Args.Done(); err != nil {
		return err
	}
	return a.apply(c, key, entries)
}

// apply offers the entries to the set of key, and replies.
func (a *addition) apply(c *command.Call, key keyspace.Key, entries []zset.Entry) error {
	set, found, err := keyspace.Edit[*zset.Set](c.Tx, key)
	if err == nil {
		err = c.Tx.Reserve(zset.Footprint(entries))
	}
	if err != nil {
		return err
	}
	if !found {
		set = new(zset.Set)
	}
	set.Update(entries, limitsOf(c), a.decide)
	if math.IsNaN(a.score) {
		return errNaN
	}
	if !found && a.added > 0 {
		c.Tx.Put(key, keyspace.Item{Object: set})
	}
	a.finish(c, key)
	return nil
}

// finish announces and replies.
func (a *addition) finish(c *command.Call, key keyspace.Key) {
	event := "zadd"
	switch {
	case a.incr:
		event = "zincr"
		replyScore(c, a.score, a.accepted)
	case a.ch:
		c.Reply.Int(a.added + a.changed)
	default:
		c.Reply.Int(a.added)
	}
	if a.added+a.changed > 0 {
		c.Tx.Changed(key, zset.Type.Event(event))
	}
}
