package zsets

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// An operation makes a list of entries out of several sets.
type operation struct {
	compute  zset.Operation
	weighted bool
}

var (
	union        = operation{zset.Union, true}
	intersection = operation{zset.Intersection, true}
	difference   = operation{zset.Difference, false}
)

func parseAggregate(args *command.Args) zset.Aggregate {
	for aggregate, word := range [...]string{zset.Sum: "SUM", zset.Min: "MIN", zset.Max: "MAX", zset.Count: "COUNT"} {
		if args.Word(word) {
			return zset.Aggregate(aggregate)
		}
	}
	args.Fail(command.ErrSyntax)
	return zset.Sum
}

// run reads the arguments from the number of keys on.
func (o operation) run(c *command.Call) (entries zset.Entries, l layout, err error) {
	operands, err := readOperands(c)
	if err != nil {
		return entries, l, err
	}
	aggregate := zset.Sum
	for args := &c.Args; args.More(); {
		switch {
		case o.weighted && args.Len() > len(operands) && args.Word("WEIGHTS"):
			for i := range operands {
				operands[i].Weight = syntax.Double(args, command.Error("ERR weight value is not a float"))
			}
		case o.weighted && args.Word("AGGREGATE"):
			aggregate = parseAggregate(args)
		case c.Command.Flags&command.Write == 0 && args.Word("WITHSCORES"):
			l = withScores
		default:
			args.Fail(command.ErrSyntax)
		}
	}
	if err = c.Args.Done(); err == nil {
		entries, err = o.compute(operands, aggregate, c.Tx.Hold)
	}
	return entries, l, err
}

func (o operation) reply(c *command.Call) error {
	entries, l, err := o.run(c)
	if err != nil {
		return err
	}
	defer entries.Return()
	l.start(c, len(entries.Items))
	for _, e := range entries.Items {
		l.write(c, e)
	}
	return nil
}

func (o operation) store(c *command.Call) error {
	destination := c.Args.Key()
	entries, _, err := o.run(c)
	if err != nil {
		return err
	}
	defer entries.Return()
	return store(c, destination, entries.Items)
}

func zintercard(c *command.Call) error {
	operands, err := readOperands(c)
	if err != nil {
		return err
	}
	limit := 0
	for c.Args.More() && c.Args.Len() > 1 && c.Args.Word("LIMIT") {
		limit = int(c.Args.IntIn(0, math.MaxInt64, command.ErrNegativeLimit))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	count := 0
	zset.Common(operands, zset.Sum, func(zset.Entry) bool {
		count++
		return count != limit
	})
	c.Reply.Int(count)
	return nil
}
