package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCaptures = 32
	// maxBacktracks bounds the recursion, which grows with the pattern and not with the subject.
	maxBacktracks = 5000
	noMatch       = -1
)

// What a capture's end is while it has none.
const (
	stillOpen    = -1
	onlyPosition = -2
)

// A matcher matches Lua's patterns by backtracking. That can take exponential time, so
// it burns the script's fuel as it goes.
type matcher struct {
	c        Call
	subject  string
	depth    int
	count    int
	captures [maxCaptures]struct{ from, to int }
}

// matchAt returns where a match that starts at i ends, or noMatch.
func (m *matcher) matchAt(i int, pattern string) int {
	m.count = 0
	return m.try(i, pattern)
}

func (m *matcher) try(i int, pattern string) int {
	if m.depth++; m.depth > maxBacktracks {
		m.c.Fail("pattern too complex")
	}
	for done := false; !done && i != noMatch && pattern != ""; {
		m.c.Work(1)
		i, pattern, done = m.step(i, pattern)
	}
	m.depth--
	return i
}

// step matches the first item of p. If that took matching the rest too, it is done.
func (m *matcher) step(i int, p string) (next int, rest string, done bool) {
	switch escaped := p[0] == '%' && len(p) > 1; {
	case strings.HasPrefix(p, "()"):
		return m.open(i, onlyPosition, p[2:]), "", true
	case p[0] == '(':
		return m.open(i, stillOpen, p[1:]), "", true
	case p[0] == ')':
		return m.close(i, p[1:]), "", true
	case p == "$":
		return only(i, i == len(m.subject)), "", true
	case escaped && p[1] == 'b':
		if len(p) < 4 {
			m.c.Fail("unbalanced pattern")
		}
		return m.balanced(i, p[2], p[3]), p[4:], false
	case escaped && p[1] == 'f':
		if !strings.HasPrefix(p[2:], "[") {
			m.c.Fail("missing '[' after '%%f' in pattern")
		}
		set, rest := m.cutClass(p[2:])
		return only(i, !inClass(m.byteAt(i-1), set) && inClass(m.byteAt(i), set)), rest, false
	case escaped && isDigit(p[1]):
		return m.again(i, int(p[1])-'1'), p[2:], false
	}
	class, rest := m.cutClass(p)
	if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
		return m.repeated(i, class, rest[0], rest[1:]), "", true
	}
	return only(i+1, m.matches(i, class)), rest, false
}

func only(i int, matched bool) int {
	if matched {
		return i
	}
	return noMatch
}

func (m *matcher) byteAt(i int) byte {
	if i < 0 || i >= len(m.subject) {
		return 0
	}
	return m.subject[i]
}

func (m *matcher) matches(i int, class string) bool {
	m.c.Work(1 + len(class)/bytesPerFuel)
	return i < len(m.subject) && inClass(m.subject[i], class)
}

func (m *matcher) repeated(i int, class string, quantifier byte, rest string) int {
	if quantifier == '-' {
		for ; ; i++ {
			if end := m.try(i, rest); end != noMatch || !m.matches(i, class) {
				return end
			}
		}
	}
	least, most := i, i
	if quantifier == '+' {
		least++
	}
	for (quantifier != '?' || most == i) && m.matches(most, class) {
		most++
	}
	for ; most >= least; most-- {
		if end := m.try(most, rest); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) balanced(i int, opening, closing byte) int {
	if i == len(m.subject) || m.subject[i] != opening {
		return noMatch
	}
	m.c.Work((len(m.subject) - i) / bytesPerFuel)
	for depth, j := 1, i+1; j < len(m.subject); j++ {
		switch m.subject[j] {
		case closing:
			if depth--; depth == 0 {
				return j + 1
			}
		case opening:
			depth++
		}
	}
	return noMatch
}

// again matches what a capture did.
func (m *matcher) again(i, n int) int {
	if n >= 0 && n < m.count && m.captures[n].to == stillOpen {
		m.c.Fail("invalid capture index")
	}
	text, isText := m.capture(n).(lua.LString)
	m.c.Work(len(text) / bytesPerFuel)
	return only(i+len(text), isText && strings.HasPrefix(m.subject[i:], string(text)))
}

func (m *matcher) open(i, kind int, rest string) int {
	if m.count == maxCaptures {
		m.c.Fail("too many captures")
	}
	m.captures[m.count].from, m.captures[m.count].to = i, kind
	m.count++
	end := m.try(i, rest)
	if end == noMatch {
		m.count--
	}
	return end
}

func (m *matcher) close(i int, rest string) int {
	n := m.count - 1
	for n >= 0 && m.captures[n].to != stillOpen {
		n--
	}
	if n < 0 {
		m.c.Fail("invalid pattern capture")
	}
	m.captures[n].to = i
	end := m.try(i, rest)
	if end == noMatch {
		m.captures[n].to = stillOpen
	}
	return end
}

func (m *matcher) capture(n int) lua.LValue {
	switch {
	case n < 0 || n >= m.count:
		m.c.Fail("invalid capture index")
	case m.captures[n].to == stillOpen:
		m.c.Fail("unfinished capture")
	case m.captures[n].to == onlyPosition:
		return lua.LNumber(m.captures[n].from + 1)
	}
	return m.c.copyOf(m.subject[m.captures[n].from:m.captures[n].to])
}

// cutClass splits p after what matches one byte: a, ., %a or [a-z].
func (m *matcher) cutClass(p string) (class, rest string) {
	switch p[0] {
	case '%':
		if len(p) == 1 {
			m.c.Fail("malformed pattern (ends with '%%')")
		}
		return p[:2], p[2:]
	case '[':
		first := len(p) - len(strings.TrimPrefix(p[1:], "^"))
		for i := first; i < len(p); i++ {
			if p[i] == '%' {
				i++
			} else if p[i] == ']' && i > first {
				return p[:i+1], p[i+1:]
			}
		}
		m.c.Fail("malformed pattern (missing ']')")
	}
	return p[:1], p[1:]
}
