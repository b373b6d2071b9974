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

// A listRequest is the arguments of BITRANGEINTARRAY.
type listRequest struct {
	span
	on    bool
	limit int64
}

func parseListing(args *command.Args) listRequest {
	q := listRequest{span{start: args.Int(), end: args.Int(), unit: 8}, true, math.MaxInt64}
	for args.More() {
		switch {
		case args.Word("ZEROS"):
			q.on = false
		case args.Word("LIMIT"):
			if q.limit = args.Int(); q.limit < 0 {
				args.Fail(command.ErrNegativeLimit)
			}
		default:
			q.unit = parseUnit(args)
		}
	}
	return q
}

func (q listRequest) in(bits *bitmap.Bitmap) listing {
	l := listing{bits: bits, on: q.on}
	l.from, l.to = q.bits(bits, syntax.Span)
	l.shorten(int(q.limit), int(q.unit))
	return l
}

func listOffsets(c *command.Call) error {
	key, q := c.Args.Key(), parseListing(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, err := c.Tx.Bitmap(key)
	if err == nil {
		q.in(bits).reply(c.Reply)
	}
	return err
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
