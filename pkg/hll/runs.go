package hll

import (
	"iter"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A sparse body is a list of runs that together cover every register:
//
//	00nnnnnn           n+1 zero registers, up to 64
//	01nnnnnn nnnnnnnn  n+1 zero registers, up to 16,384
//	1rrrrrnn           n+1 registers of rank r+1, up to 4 of up to 32
const (
	wideTag       = 0x40
	rankTag       = 0x80
	maxNarrowSpan = 64
	maxRankSpan   = 4
	maxSparseRank = 32
)

// A Run is a stretch of equal registers in a sparse sketch.
type Run struct {
	Span  int   // how many registers
	Bytes int   // how long its encoding is: 1 or 2
	Rank  uint8 // what each of them holds
}

// Runs yields the runs of a sparse sketch in order. A dense sketch has none.
func (s *Sketch) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for offset := 0; !s.dense && offset < len(s.body); {
			run := runAt(s.body, offset)
			if !yield(run) {
				return
			}
			offset += run.Bytes
		}
	}
}

// shortRuns decodes the runs of one byte: zeros and ranks alternate too
// unpredictably for a branch.
var shortRuns = func() (table [256]struct{ span, rank uint8 }) {
	for n := range uint8(maxNarrowSpan) {
		table[n].span = n + 1
	}
	for n := range uint8(maxSparseRank * maxRankSpan) {
		table[rankTag+n].span, table[rankTag+n].rank = n%maxRankSpan+1, n/maxRankSpan+1
	}
	return table
}()

func isWide(b byte) bool { return b&(rankTag|wideTag) == wideTag }

// runAt decodes the run that starts at offset.
func runAt(body []byte, offset int) Run {
	b := body[offset]
	if isWide(b) {
		return Run{Span: int(b-wideTag)<<8 + int(body[offset+1]) + 1, Bytes: 2}
	}
	return Run{Span: int(shortRuns[b].span), Bytes: 1, Rank: shortRuns[b].rank}
}

// appendRun encodes a run, or nothing if it is empty.
func appendRun(body []byte, rank uint8, span int) []byte {
	n := span - 1
	switch {
	case span == 0:
		return body
	case rank > 0:
		return append(body, rankTag+(rank-1)*maxRankSpan+byte(n))
	case span <= maxNarrowSpan:
		return append(body, byte(n))
	default:
		return append(body, wideTag|byte(n>>8), byte(n))
	}
}

// validRuns reports whether body is whole runs that cover the registers exactly.
func validRuns(body []byte) bool {
	var c cursor
	for c.offset < len(body) && c.first < Registers {
		if c.offset == len(body)-1 && isWide(body[c.offset]) {
			return false
		}
		c = c.past(runAt(body, c.offset))
	}
	return c == cursor{len(body), Registers}
}

// A cursor is the start of a run: where it is in the body, and its first register.
type cursor struct{ offset, first int }

// past moves over the run at c.
func (c cursor) past(run Run) cursor { return cursor{c.offset + run.Bytes, c.first + run.Span} }

// seek moves forward to the run that holds register.
func (c cursor) seek(body []byte, register int) cursor {
	offset, first := simd.HLLSeek(body[c.offset:], register-c.first)
	return cursor{c.offset + offset, c.first + first}
}

// back moves to the run before, if there is one.
func (c cursor) back(body []byte) cursor {
	if c.offset == 0 {
		return c
	}
	// A second byte can look like anything. But a streak of bytes with the wide tag
	// begins at the start of a run, so its length tells how they pair up.
	streak := 0
	for i := c.offset - 2; i >= 0 && isWide(body[i]); i-- {
		streak++
	}
	offset := c.offset - 1 - streak%2
	return cursor{offset, c.first - runAt(body, offset).Span}
}
