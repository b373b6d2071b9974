// Package glob matches the patterns of KEYS, SCAN, PSUBSCRIBE, CONFIG GET and ACL rules.
//
// A pattern has *, ?, classes such as [a-c] and [^x], and \ before a literal byte; none
// is malformed. Its stars cut it into stretches of elements that match one byte each.
// The first stretch must start the text and the last must end it. Each of the others
// takes the earliest place that is left, so matching reads the text once and never goes back.
package glob

import (
	"bytes"
	"fmt"
	"unsafe"
)

const (
	// MaxLen is the most bytes that a pattern may have.
	MaxLen = 128 << 10
	// MaxStretch is the most elements between two stars of a pattern that has ? or a class.
	// Searching for them costs a step for every 64, at each byte of the text.
	MaxStretch = 1024
)

// Errors of Compile.
var (
	ErrTooLong = fmt.Errorf("pattern is longer than %d bytes", MaxLen)
	ErrStretch = fmt.Errorf("pattern has more than %d elements between two stars", MaxStretch)
)

// A Pattern is ready to be matched, from any number of goroutines.
type Pattern struct {
	source   string
	literals []byte // by element; meaningless for ? and classes
	stars    []int  // how many elements precede each run of stars
	// accepts has a bit for each element, in words of 64, and for each byte that it
	// matches. It is nil if every element is a literal.
	accepts [][256]uint64
}

// Match reports whether p matches all of text.
func (p *Pattern) Match(text []byte) bool {
	elements := len(p.literals)
	switch {
	case len(text) == 0: // as in Redis, where only a lone star matches nothing
		return p.source == "" || p.source == "*"
	case len(text) < elements:
		return false
	case len(p.stars) == 0:
		return len(text) == elements && p.matchesAt(0, text)
	}
	from, last := p.stars[0], p.stars[len(p.stars)-1]
	tail := len(text) - (elements - last)
	if !p.matchesAt(0, text[:from]) || !p.matchesAt(last, text[tail:]) {
		return false
	}
	text, found := text[from:tail], true
	for _, to := range p.stars[1:] {
		if text, found = p.after(from, to, text); !found {
			break
		}
		from = to
	}
	return found
}

// matchesAt compares all of text with as many elements, from the given one on.
func (p *Pattern) matchesAt(from int, text []byte) bool {
	if p.accepts == nil {
		return bytes.HasPrefix(p.literals[from:], text)
	}
	for i, c := range text {
		if element := from + i; p.accepts[element/64][c]>>(element%64)&1 == 0 {
			return false
		}
	}
	return true
}

// after returns what follows the first place in text that the elements [from, to) match.
func (p *Pattern) after(from, to int, text []byte) (rest []byte, found bool) {
	if p.accepts == nil {
		_, rest, found = bytes.Cut(text, p.literals[from:to])
		return rest, found
	}
	// Shift-and: an element's bit is set while the stretch up to it matches what was just read.
	var room [MaxStretch/64 + 1]uint64
	accepts := p.accepts[from/64 : (to-1)/64+1]
	state := room[:len(accepts)]
	for i, c := range text {
		carry := uint64(1) << (from % 64)
		for w, bits := range state {
			state[w], carry = (bits<<1|carry)&accepts[w][c], bits>>63
		}
		if state[len(state)-1]>>((to-1)%64)&1 != 0 {
			return text[i+1:], true
		}
	}
	return nil, false
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.source }

// Size returns about the memory that p holds.
func (p *Pattern) Size() int {
	return int(unsafe.Sizeof(*p)) + len(p.source) + cap(p.literals) + 8*(cap(p.stars)+256*cap(p.accepts))
}
