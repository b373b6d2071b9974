package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// search returns the bounds of the first match from a position on. If there is none, to is noMatch.
func (m *matcher) search(from int, pattern string, anchored bool) (_, to int) {
	for ; from <= len(m.subject); from++ {
		if to = m.matchAt(from, pattern); to != noMatch || anchored {
			return from, to
		}
	}
	return from, noMatch
}

// result returns a capture. If the pattern has none, the first is the whole match.
func (m *matcher) result(n, from, to int) lua.LValue {
	if n == 0 && m.count == 0 {
		return m.c.copyOf(m.subject[from:to])
	}
	return m.capture(n)
}

// pushResults pushes the captures, and at least so many values.
func (m *matcher) pushResults(least, from, to int) int {
	for n := range max(m.count, least) {
		m.c.Push(m.result(n, from, to))
	}
	return max(m.count, least)
}

func searchStart(c Call, subject string) int {
	return min(max(fromStart(c.integerOr(3, 1), subject)-1, 0), len(subject))
}

func stringFind(c Call) int {
	m, pattern := matcher{c: c, subject: c.String(1)}, c.String(2)
	from, to := searchStart(c, m.subject), noMatch
	if !c.ToBool(4) && strings.ContainsAny(pattern, "^$*+?.([%-") {
		pattern, anchored := strings.CutPrefix(pattern, "^")
		from, to = m.search(from, pattern, anchored)
	} else if offset := strings.Index(m.subject[from:], pattern); offset >= 0 {
		from, to = from+offset, from+offset+len(pattern)
	}
	if to == noMatch {
		return c.Return(lua.LNil)
	}
	return c.returnInt(from+1) + c.returnInt(to) + m.pushResults(0, from, to)
}

func stringMatch(c Call) int {
	m := matcher{c: c, subject: c.String(1)}
	pattern, anchored := strings.CutPrefix(c.String(2), "^")
	if from, to := m.search(searchStart(c, m.subject), pattern, anchored); to != noMatch {
		return m.pushResults(1, from, to)
	}
	return c.Return(lua.LNil)
}

func stringGmatch(c Call) int {
	subject, pattern, next := c.String(1), c.String(2), 0
	return c.Return(c.m.function("gmatch", func(c Call) int {
		m := matcher{c: c, subject: subject}
		from, to := m.search(next, pattern, false)
		if to == noMatch {
			return 0
		}
		next = max(to, from+1)
		return m.pushResults(1, from, to)
	}))
}

func stringGsub(c Call) int {
	m, b := matcher{c: c, subject: c.String(1)}, builder{c: c}
	pattern, anchored := strings.CutPrefix(c.String(2), "^")
	kind, limit := c.Get(3).Type(), c.integerOr(4, len(m.subject)+1)
	c.require(kind == lua.LTTable || kind == lua.LTFunction || lua.LVCanConvToString(c.Get(3)), 3, "string/function/table expected")
	if anchored {
		limit = min(limit, 1)
	}
	count, copied := 0, 0
	for next := 0; count < limit; count++ {
		from, to := m.search(next, pattern, anchored)
		if to == noMatch {
			break
		}
		b.add(m.subject[copied:from])
		m.replace(&b, from, to)
		copied, next = to, max(to, from+1)
		c.Work(1)
	}
	b.add(m.subject[copied:])
	return c.ReturnString(b.String()) + c.returnInt(count)
}

func (m *matcher) replace(b *builder, from, to int) {
	c := m.c
	var value lua.LValue
	switch replacement := c.Get(3).(type) {
	case *lua.LTable:
		value = c.GetTable(replacement, m.result(0, from, to))
	case *lua.LFunction:
		c.Push(replacement)
		c.Call(m.pushResults(1, from, to), 1)
		value = c.Get(-1)
		c.Pop(1)
	default:
		m.expand(b, c.String(3), from, to)
		return
	}
	text, ok := AsString(value)
	if lua.LVIsFalse(value) {
		text = m.subject[from:to]
	} else if !ok {
		c.Fail("invalid replacement value (a %s)", value.Type())
	}
	b.add(text)
}

func (m *matcher) expand(b *builder, template string, from, to int) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		switch b.add(literal); {
		case !found:
			return
		case rest == "": // Lua reads the string's terminator
			b.addBytes(0)
			return
		case rest[0] == '0':
			b.add(m.subject[from:to])
		case isDigit(rest[0]):
			text, _ := AsString(m.result(int(rest[0]-'1'), from, to))
			b.add(text)
		default:
			b.add(rest[:1])
		}
		template = rest[1:]
		m.c.Work(1)
	}
}
