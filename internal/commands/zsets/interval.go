package zsets

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A span is the ranks from from up to to.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// part returns at most count ranks of s, after skipping some at its start, or at its end if
// backward. A negative count means all the rest.
func (s span) part(skipped, count int, backward bool) span {
	if skipped < 0 || skipped >= s.len() {
		return span{}
	}
	if rest := s.len() - skipped; count < 0 || count > rest {
		count = rest
	}
	if backward {
		return span{s.to - skipped - count, s.to - skipped}
	}
	return span{s.from + skipped, s.from + skipped + count}
}

// A measure is what the ends of an interval are given in.
type measure uint8

const (
	byRank measure = iota
	byScore
	byLex
)

// An interval is a range of a set that has not been looked at yet.
type interval struct {
	by          measure
	backward    bool
	start, stop int // if by rank, counted in its direction
	low, high   zset.Bound
}

// parseInterval takes the ends in the order of the direction.
func parseInterval(args *command.Args, by measure, backward bool, first, last []byte) interval {
	in := interval{by: by, backward: backward}
	if by == byRank {
		in.start, in.stop = parseRank(args, first), parseRank(args, last)
		return in
	}
	if backward {
		first, last = last, first
	}
	if by == byScore {
		in.low, in.high = parseScoreEnd(args, first, false), parseScoreEnd(args, last, true)
	} else {
		in.low, in.high = parseLexEnd(args, first, false), parseLexEnd(args, last, true)
	}
	return in
}

func parseRank(args *command.Args, text []byte) int {
	rank, ok := resp.ParseInt(text)
	if !ok {
		args.Fail(command.ErrNotInteger)
	}
	return int(rank)
}

func parseScoreEnd(args *command.Args, text []byte, high bool) zset.Bound {
	text, exclusive := bytes.CutPrefix(text, []byte("("))
	score, ok := number.ParseLooseDouble(text)
	if !ok {
		args.Fail(command.Error("ERR min or max is not a float"))
	}
	return zset.AtScore(score, high != exclusive)
}

func parseLexEnd(args *command.Args, text []byte, high bool) zset.Bound {
	if len(text) > 0 {
		switch mark, member := text[0], text[1:]; {
		case mark == '[' || mark == '(':
			return zset.AtMember(member, high == (mark == '['))
		case (mark == '-' || mark == '+') && (len(member) == 0 || member[0] == 0):
			return zset.AtEnd(mark == '+')
		}
	}
	args.Fail(command.Error("ERR min or max not valid string range item"))
	return zset.Bound{}
}

// within returns the ranks that the interval covers in a set.
func (in *interval) within(set *zset.Set) span {
	if in.by != byRank {
		from := set.Before(in.low)
		return span{from, max(from, set.Before(in.high))}
	}
	start, stop, length := in.start, in.stop, set.Len()
	if start < 0 {
		start = max(start+length, 0)
	}
	if stop < 0 {
		stop += length
	}
	if stop = min(stop, length-1); start > stop {
		return span{}
	}
	return span{0, length}.part(start, stop-start+1, in.backward)
}
