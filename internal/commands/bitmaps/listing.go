package bitmaps

import (
	"io"
	"math"
	"sort"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// maxListedAtOnce is the most offsets that are listed under the lock. More are streamed.
const maxListedAtOnce = 4096

func listOffsets(c *command.Call) error {
	key, s := c.Args.Key(), span{start: c.Args.Int(), end: c.Args.Int(), unit: 8}
	on, limit := true, int64(math.MaxInt64)
	for c.Args.More() {
		switch {
		case c.Args.Word("ZEROS"):
			on = false
		case c.Args.Word("LIMIT"):
			if limit = c.Args.Int(); limit < 0 {
				c.Args.Fail(command.ErrNegativeLimit)
			}
		default:
			s.unit = parseUnit(&c.Args)
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	l := listing{bits: bits, on: on}
	l.from, l.to = s.bits(bits, syntax.Span)
	l.shorten(int(limit), int(s.unit))
	l.reply(c.Reply)
	return nil
}

// A listing is the offsets in [from, to) whose bit equals on.
type listing struct {
	bits     *bitmap.Bitmap
	on       bool
	from, to int
}

func (l listing) countBefore(end int) int {
	set := l.bits.CountRange(l.from, end)
	if l.on {
		return set
	}
	return end - l.from - set
}

// shorten ends l with the unit that holds the last of its first limit offsets.
func (l *listing) shorten(limit, unit int) {
	if l.countBefore(l.to) > limit {
		l.to = l.from + unit*sort.Search((l.to-l.from)/unit, func(n int) bool { return l.countBefore(l.from+n*unit) >= limit })
	}
}

func (l listing) reply(w *resp.Writer) {
	count := l.countBefore(l.to)
	w.Array(count)
	if count > maxListedAtOnce {
		l.bits = l.bits.CloneRange(l.from/8, (l.to+7)/8)
		w.Stream(l)
		return
	}
	for offset := range l.bits.Offsets(l.on, l.from, l.to) {
		w.Int(offset)
	}
}

// Size implements resp.Stream.
func (l listing) Size() int { return l.bits.Size() }

// Release implements resp.Stream.
func (l listing) Release() { l.bits.Release() }

// WriteTo implements resp.Stream.
func (l listing) WriteTo(w io.Writer) (written int64, err error) {
	var element []byte
	for offset := range l.bits.Offsets(l.on, l.from, l.to) {
		element = redcon.AppendInt(element[:0], int64(offset))
		n, err := w.Write(element)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}
