package bitmaps

import (
	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

func bitOp(c *command.Call) error {
	op, destination := parseOperator(&c.Args), c.Args.Key()
	if err := c.Args.Err(); err != nil {
		return err
	}
	sources, err := CloneSources(c, c.Tx.Reserve)
	if err != nil {
		return err
	}
	operands, reads := sources.Clones, 0
	if len(sources.cloned) > 0 { // only clones are shared between mentions
		operands = foldRepeats(operands)
	}
	for _, operand := range operands {
		reads += operand.Len()
	}
	err = sources.Store(c, destination, bitmap.CombineSize(op, operands...), reads, func() *bitmap.Bitmap {
		return bitmap.CombineYielding(sched.YieldCore, op, operands...)
	})
	if err == nil {
		c.Reply.Int(sources.Longest)
	}
	return err
}

// foldRepeats leaves at most three mentions of each source. An operator can tell only
// which source is first, whether one comes again, and whether its mentions are odd or even.
func foldRepeats(sources []*bitmap.Bitmap) []*bitmap.Bitmap {
	const most = 3
	if len(sources) <= most {
		return sources
	}
	mentions := map[*bitmap.Bitmap]int{}
	for _, source := range sources {
		if mentions[source]++; mentions[source] > most {
			mentions[source] -= 2
		}
	}
	folded := make([]*bitmap.Bitmap, 0, len(mentions))
	for _, source := range sources {
		if mentions[source]--; mentions[source] >= 0 {
			folded = append(folded, source)
		}
	}
	return folded
}

// parseOperator reads the operator, and checks the number of sources that follow.
func parseOperator(args *command.Args) bitmap.Op {
	op, ok := bitmap.ParseOp(string(args.Bytes()))
	switch sources := args.Len() - 1; {
	case !ok:
		args.Fail(command.ErrSyntax)
	case op == bitmap.Not && sources != 1:
		args.Fail(command.Error("ERR BITOP NOT must be called with a single source key."))
	case op.SinglesOutFirst() && sources < 2:
		args.Fail(command.Errorf("ERR BITOP %s must be called with at least two source keys.", op))
	}
	return op
}
