package bitmaps

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A span is an inclusive range, where negative indexes count from the end.
type span struct {
	start, end int64
	unit       int64 // in bits
}

var wholeString = span{start: 0, end: -1, unit: 8}

// bits returns the half-open range of bit offsets that s covers in b.
func (s span) bits(b *bitmap.Bitmap, resolve func(start, end, length int64) (from, to int64)) (from, to int) {
	first, limit := resolve(s.start, s.end, 8*int64(b.Len())/s.unit)
	return int(first * s.unit), int(limit * s.unit)
}

// parseUnit reads BYTE or BIT, if any argument remains.
func parseUnit(args *command.Args) (bits int64) {
	switch {
	case args.Word("BIT"):
		return 1
	case !args.Word("BYTE") && args.More():
		args.Fail(command.ErrSyntax)
	}
	return 8
}

func parseCountSpan(args *command.Args) span {
	if n := args.Len(); n == 2 || n == 3 {
		return span{start: args.Int(), end: args.Int(), unit: parseUnit(args)}
	}
	return wholeString
}

func bitCount(c *command.Call) error {
	key, s := c.Args.Key(), parseCountSpan(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	c.Reply.Int(bits.CountRange(s.bits(bits, syntax.Span)))
	return nil
}

func parseSought(args *command.Args) (on bool) {
	bit := args.Int()
	if bit != 0 && bit != 1 {
		args.Fail(command.Error("ERR The bit argument must be 1 or 0."))
	}
	return bit == 1
}

func bitPos(c *command.Call) error {
	key, on := c.Args.Key(), parseSought(&c.Args)
	s, hasEnd := parseSearchSpan(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, exists, err := c.Tx.String(key)
	if err != nil {
		return err
	}
	from, to := s.bits(bits, syntax.ClampedSpan)
	position := bits.Find(on, from, to)
	// Zeros follow the string, unless the range was given an end or is empty.
	if position < 0 && !on && (!exists || !hasEnd && from < to) {
		position = to
	}
	c.Reply.Int(position)
	return nil
}

func parseSearchSpan(args *command.Args) (s span, hasEnd bool) {
	s = wholeString
	if n := args.Len(); n == 0 || n > 3 {
		return s, false
	}
	if s.start = args.Int(); !args.More() {
		return s, false
	}
	// A wrong unit is reported before a wrong end.
	end, ok := resp.ParseInt(args.Bytes())
	s.end, s.unit = end, parseUnit(args)
	if !ok {
		args.Fail(command.ErrNotInteger)
	}
	return s, true
}
