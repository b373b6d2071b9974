package bitmap

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A QueryError says what is wrong with a query, and where.
type QueryError struct {
	Position int // in bytes, from 1
	Problem  string
}

func (e *QueryError) Error() string {
	return fmt.Sprintf("bad query at position %d: %s", e.Position, e.Problem)
}

// ParseQuery reads a query over the given number of bitmaps. It is either the name of
// an Op other than Not, applied to them all, or an expression over their positions:
//
//	1                  the first bitmap
//	a - b              in a but not in b; this binds tightest
//	a & b              in both
//	a ^ b              in one but not both
//	a | b              in either; this binds loosest
//	(a)
//	any(list)          in at least one
//	all(list)          in every one
//	atleast(5, list)   in five or more
//
// A list has expressions and ranges such as 1..30, with commas between them. An item
// such as 1-7 must be in parentheses, because it looks like a range.
// The error is a *QueryError.
func ParseQuery(text string, bitmaps int) (*Query, error) {
	return (&parser{text: text, bitmaps: bitmaps}).parse()
}

// ParseStoredQuery is ParseQuery for a query that an earlier version may have accepted. It reads
// an item such as 1-7 as a difference.
func ParseStoredQuery(text string, bitmaps int) (*Query, error) {
	return (&parser{text: text, bitmaps: bitmaps, stored: true}).parse()
}

func (p *parser) parse() (*Query, error) {
	text := p.text
	if len(text) > MaxQueryLen {
		p.fail(MaxQueryLen, "longer than %d bytes", MaxQueryLen)
	} else if op, ok := ParseOp(strings.TrimSpace(text)); ok {
		p.query.root = p.overAll(op)
	} else if p.query.root = p.expression(0); p.skipSpace() < len(text) {
		p.fail(p.at, "expected an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	p.query.bitmaps = p.bitmaps
	return &p.query, nil
}

// infixes run from the loosest to the tightest.
var infixes = [...]struct {
	sign string
	op   Op
}{{"|", Or}, {"^", Xor}, {"&", And}, {"-", Diff}}

// A parser keeps its first error, and then sees the end of the text.
type parser struct {
	text               string
	at, depth, bitmaps int
	stored             bool
	query              Query
	err                error
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = &QueryError{at + 1, fmt.Sprintf(format, args...)}
	}
	p.text, p.at = "", 0
}

func (p *parser) overAll(op Op) *node {
	switch {
	case op == Not:
		p.fail(0, "NOT has no universe; subtract from a set of everyone, as in 1-2")
	case p.bitmaps < 1+oneIf(op.SinglesOutFirst()):
		p.fail(0, "too few keys for %s", op)
	}
	return p.operator(op, p.positions(nil, 0, 1, p.bitmaps))
}

func (p *parser) expression(level int) *node {
	if level == len(infixes) {
		return p.term()
	}
	children := []*node{p.expression(level + 1)}
	for p.accept(infixes[level].sign) {
		children = append(children, p.expression(level+1))
	}
	if len(children) == 1 {
		return children[0]
	}
	return p.operator(infixes[level].op, children)
}

func (p *parser) term() (n *node) {
	start := p.skipSpace()
	switch name := p.text[start:p.skip(letters)]; {
	case strings.EqualFold(name, "any"):
		p.open()
		n = p.operator(Or, p.list())
	case strings.EqualFold(name, "all"):
		p.open()
		n = p.operator(And, p.list())
	case strings.EqualFold(name, "atleast"):
		p.open()
		least := p.number("a count", MaxOperands)
		p.expect(",")
		n = p.operator(Or, p.list())
		n.least = least
	case name != "":
		p.fail(start, "unknown function '%.32s': there are any, all and atleast, and keys go by their position", name)
	case strings.HasPrefix(p.text[start:], "("):
		p.open()
		n = p.expression(0)
	default:
		return p.leaf(start, p.position())
	}
	p.expect(")")
	p.depth--
	return n
}

func (p *parser) open() {
	p.expect("(")
	if p.depth++; p.depth > MaxNesting {
		p.fail(p.at-1, "nested more than %d deep", MaxNesting)
	}
}

func (p *parser) list() (items []*node) {
	for more := true; more; more = p.accept(",") {
		start := p.skipSpace()
		p.refuseHyphenatedRange(start)
		if !strings.HasPrefix(strings.TrimLeft(p.text[p.at:], digits+spaces), "..") {
			items = append(items, p.expression(0))
			continue
		}
		first := p.position()
		p.expect("..")
		last := p.position()
		if last < first {
			p.fail(start, "the range runs backwards")
		}
		items = p.positions(items, start, first, last)
	}
	return items
}

var hyphenated = regexp.MustCompile(`^(\d{1,9})\s*-\s*(\d{1,9})\s*[,)]`)

// refuseHyphenatedRange fails at an item such as 1-7, which is seldom meant as a difference.
func (p *parser) refuseHyphenatedRange(start int) {
	ends := hyphenated.FindStringSubmatch(p.text[start:])
	if ends == nil || p.stored {
		return
	}
	first, _ := strconv.Atoi(ends[1])
	if last, _ := strconv.Atoi(ends[2]); first <= last {
		p.fail(start, "write %d..%d for the range, or (%[1]d-%[2]d) for the difference", first, last)
	}
}

func (p *parser) positions(items []*node, at, first, last int) []*node {
	for position := first; position <= last && p.err == nil; position++ {
		items = append(items, p.leaf(at, position))
	}
	return items
}

func (p *parser) leaf(at, position int) *node {
	if p.query.operands++; p.query.operands > MaxOperands {
		p.fail(at, "more than %d operands", MaxOperands)
	}
	return &node{index: position - 1}
}

func (p *parser) operator(op Op, children []*node) *node {
	p.query.operators++
	return &node{op: op, children: children, index: p.query.operators}
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	digits  = "0123456789"
	spaces  = " \t\r\n"
)

func (p *parser) position() int { return p.number("a key's position", p.bitmaps) }

func (p *parser) number(what string, most int) int {
	start := p.skipSpace()
	n, err := strconv.Atoi(p.text[start:p.skip(digits)])
	if err != nil || n < 1 || n > most {
		p.fail(start, "expected %s from 1 to %d", what, most)
	}
	return n
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(p.at, "expected '%s'", token)
	}
}

func (p *parser) accept(token string) bool {
	end := p.skipSpace() + len(token)
	if end > len(p.text) || !strings.EqualFold(p.text[p.at:end], token) {
		return false
	}
	p.at = end
	return true
}

func (p *parser) skipSpace() (at int) { return p.skip(spaces) }

func (p *parser) skip(set string) (at int) {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], set))
	return p.at
}
