package strs

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxCells is the largest table that Redis, at four bytes a cell, agrees to build.
const maxCells = bitmap.MaxLen / 4

type lcsOptions struct {
	length, indexes, matchLengths bool
	minLength                     int64
}

func parseLCSOptions(args *command.Args) (o lcsOptions) {
	for args.More() {
		switch {
		case args.Word("LEN"):
			o.length = true
		case args.Word("IDX"):
			o.indexes = true
		case args.Word("WITHMATCHLEN"):
			o.matchLengths = true
		case args.Word("MINMATCHLEN"):
			o.minLength = args.Int()
		default:
			args.Fail(command.ErrSyntax)
		}
	}
	if o.length && o.indexes {
		args.Fail(command.Error("ERR If you want both the length and indexes, please just use IDX."))
	}
	return o
}

func lcs(c *command.Call) error {
	var texts [2]*bitmap.Bitmap
	for i := range texts {
		s, err := c.Tx.Bitmap(c.Args.Key())
		if err != nil {
			return command.Error("ERR The specified keys must contain string values")
		}
		texts[i] = s.Clone()
		defer texts[i].Release()
	}
	a, b, o := texts[0], texts[1], parseLCSOptions(&c.Args)
	if (a.Len()+1)*(b.Len()+1) > maxCells {
		c.Args.Fail(command.Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if c.Tx.Hold(alignmentSize(a.Len(), b.Len())) != nil {
		return command.Error("ERR Insufficient memory, failed allocating transient memory for LCS")
	}
	o.reply(c, align(a.AppendRange(nil, 0, a.Len()), b.AppendRange(nil, 0, b.Len())))
	return nil
}

func (o lcsOptions) reply(c *command.Call, t *alignment) {
	runs := t.matches()
	switch common := t.subsequence(runs); {
	case o.length:
		c.Reply.Int(len(common))
	case o.indexes:
		c.Reply.Map(2)
		c.Reply.BulkString("matches")
		o.replyMatches(c, slices.DeleteFunc(runs, func(m match) bool { return int64(m.length) < o.minLength }))
		c.Reply.BulkString("len")
		c.Reply.Int(len(common))
	default:
		c.Reply.Bulk(common)
	}
}

func (o lcsOptions) replyMatches(c *command.Call, runs []match) {
	c.Reply.Array(len(runs))
	for _, m := range runs {
		if o.matchLengths {
			c.Reply.Array(3)
		} else {
			c.Reply.Array(2)
		}
		for _, start := range [...]int{m.a, m.b} {
			c.Reply.Array(2)
			c.Reply.Int(start)
			c.Reply.Int(start + m.length - 1)
		}
		if o.matchLengths {
			c.Reply.Int(m.length)
		}
	}
}
