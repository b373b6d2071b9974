package verify

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

const (
	idsShown = 5
	// contrastsAtOnce is how many bitmaps share their round trips.
	contrastsAtOnce = maxFlight / windowLen
	noMoreBits      = math.MaxInt64
	// minTextLen is the length from which a bitmap is unlikely to be all printable by chance.
	minTextLen = 4
)

// A contrast finds the ids that only one server has in a string, a window at a time.
type contrast struct {
	*piece
	next     [2]int64 // the next byte that has a bit, on each server
	windows  [2]string
	counts   [2]int
	examples [2][]string
}

// convict reports the keys of pieces as different.
func (c *comparison) convict(ctx context.Context, pieces []*piece) error {
	var contrasts []*contrast
	seen := map[*key]bool{}
	for _, p := range pieces {
		if seen[p.key] || p.key.verdict == different {
			continue
		}
		seen[p.key] = true
		if p.aspect == shortString || p.aspect == stringWindow || p.aspect == stringLength {
			contrasts = append(contrasts, &contrast{piece: p})
		} else {
			c.tally.report(p.key, different, p.difference())
		}
	}
	for batch := range slices.Chunk(contrasts, contrastsAtOnce) {
		if err := c.walk(ctx, slices.Clone(batch)); err != nil {
			return err
		}
		for _, b := range batch {
			c.tally.report(b.key, different, b.finding())
		}
	}
	return nil
}

// walk takes contrasts to the ends of their strings.
func (c *comparison) walk(ctx context.Context, contrasts []*contrast) error {
	for len(contrasts) > 0 {
		starts := make([]int64, len(contrasts))
		for i, b := range contrasts {
			starts[i] = min(b.next[0], b.next[1])
		}
		err := c.servers.each(ctx, func(side int, s *server) error {
			for i, b := range contrasts {
				b.fetch(s, side, starts[i])
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, b := range contrasts {
			b.compare(starts[i])
		}
		contrasts = slices.DeleteFunc(contrasts, func(b *contrast) bool { return min(b.next[0], b.next[1]) == noMoreBits })
	}
	return nil
}

func (b *contrast) fetch(s *server, side int, start int64) {
	b.windows[side] = ""
	if b.next[side] >= start+windowLen {
		return
	}
	b.next[side] = noMoreBits
	s.ask(func(reply any) { b.windows[side] = text(reply) }, "GETRANGE", b.key.name, start, start+windowLen-1)
	s.ask(func(reply any) {
		if number(reply) >= 0 {
			b.next[side] = number(reply) / 8
		}
	}, "BITPOS", b.key.name, 1, start+windowLen)
}

func (b *contrast) compare(start int64) {
	if start == 0 && !areBitmaps(b.windows) {
		b.next = [2]int64{noMoreBits, noMoreBits}
		return
	}
	if b.windows[0] == b.windows[1] {
		return
	}
	for side, own := range b.windows {
		other := b.windows[1-side]
		for at := range len(own) {
			only := own[at]
			if at < len(other) {
				only &^= other[at]
			}
			b.counts[side] += bits.OnesCount8(only)
			for only = bits.Reverse8(only); only != 0 && len(b.examples[side]) < idsShown; only &= only - 1 {
				id := 8*(start+int64(at)) + int64(bits.TrailingZeros8(only))
				b.examples[side] = append(b.examples[side], strconv.FormatInt(id, 10))
			}
		}
	}
}

// areBitmaps leaves out HyperLogLogs, and text, whose bits mean nothing and may be secret.
func areBitmaps(starts [2]string) bool {
	both := starts[0] + starts[1]
	isText := max(len(starts[0]), len(starts[1])) >= minTextLen && utf8.ValidString(both) &&
		!strings.ContainsFunc(both, func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.IsSpace(r) })
	return !isText && !cli.IsHyperLogLog(starts[0]) && !cli.IsHyperLogLog(starts[1])
}

func (b *contrast) finding() string {
	if b.counts == [2]int{} {
		return b.difference()
	}
	var sides [2]string
	for side, name := range []string{"A", "B"} {
		sides[side] = cli.Count(b.counts[side], "id") + " only on " + name
		examples := b.examples[side]
		if b.counts[side] > len(examples) {
			examples = append(examples, "...")
		}
		if len(examples) > 0 {
			sides[side] += fmt.Sprintf(" (%s)", strings.Join(examples, ", "))
		}
	}
	return sides[0] + " and " + sides[1]
}
