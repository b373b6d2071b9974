package bitmaps

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/sched"
	"github.com/bitloom/bitloom/internal/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxEagerBytes is the most input that BITOP combines while it holds its locks.
const maxEagerBytes = 256 << 10

var operatorNames = [...]string{
	bitmap.And: "AND", bitmap.Or: "OR", bitmap.Xor: "XOR", bitmap.Not: "NOT",
	bitmap.Diff: "DIFF", bitmap.Diff1: "DIFF1", bitmap.AndOr: "ANDOR", bitmap.One: "ONE",
}

func bitOp(c *command.Call) error {
	op, destination := parseOperator(&c.Args), c.Args.Key()
	if err := c.Args.Err(); err != nil {
		return err
	}
	sources, err := cloneSources(c)
	size := bitmap.CombineSize(op, sources.clones...)
	if err == nil {
		err = c.Tx.Reserve(size)
	}
	if err != nil {
		sources.release()
		return err
	}
	switch {
	case sources.longest == 0:
		c.Tx.Delete(destination)
	case sources.total <= maxEagerBytes:
		c.Tx.PutBitmap(destination, sources.combine(op))
		c.Tx.Changed(destination, "set")
	default:
		c.Tx.PutLazy(destination, value.NewLazy(size, func() *bitmap.Bitmap { return sources.combine(op) }))
		c.Tx.Changed(destination, "set")
	}
	c.Reply.Int(sources.longest)
	return nil
}

// parseOperator reads the operator, and checks the number of sources that follow.
func parseOperator(args *command.Args) bitmap.Op {
	for i, name := range &operatorNames {
		if !args.Word(name) {
			continue
		}
		op, sources := bitmap.Op(i), args.Len()-1
		switch {
		case op == bitmap.Not && sources != 1:
			args.Fail(command.Error("ERR BITOP NOT must be called with a single source key."))
		case op.SinglesOutFirst() && sources < 2:
			args.Fail(command.Errorf("ERR BITOP %s must be called with at least two source keys.", name))
		}
		return op
	}
	args.Fail(command.ErrSyntax)
	return 0
}

// sources are the strings that a BITOP reads, as they were when it ran.
type sources struct {
	clones         []*bitmap.Bitmap
	longest, total int // in bytes
}

// cloneSources reads the remaining arguments as keys. A key is cloned once, however
// often it is named.
func cloneSources(c *command.Call) (sources, error) {
	s := sources{clones: make([]*bitmap.Bitmap, 0, c.Args.Len())}
	byName, copied := map[string]*bitmap.Bitmap{}, 0
	for c.Args.More() {
		key := c.Args.Key()
		c.Tx.CountRead(key)
		clone := byName[string(key.Name)]
		if clone == nil {
			bits, err := c.Tx.Bitmap(key)
			if err == nil {
				copied += bits.CloneSize()
				err = c.Tx.Reserve(copied)
			}
			if err != nil {
				return s, err
			}
			clone = bits.Clone()
			byName[string(key.Name)] = clone
		}
		s.clones = append(s.clones, clone)
		s.longest, s.total = max(s.longest, clone.Len()), s.total+clone.Len()
	}
	return s, nil
}

// combine applies op and releases the sources.
func (s sources) combine(op bitmap.Op) *bitmap.Bitmap {
	defer s.release()
	return bitmap.CombineYielding(sched.Yield, op, s.clones...)
}

func (s sources) release() {
	for _, clone := range s.clones {
		clone.Release()
	}
}
