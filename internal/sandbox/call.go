package sandbox

import (
	"fmt"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

const (
	// maxResults is Lua's limit on the values that a library function handles at once.
	maxResults = 8000
	// slotSize is about what one more element of a table takes, with its value.
	slotSize = 48
	pairSize = 4 * slotSize
)

// A Call is a call from Lua to Go. Its methods read arguments as Lua's own libraries
// do, and raise Lua's errors. They count from 1.
type Call struct {
	*lua.LState
	m    *Machine
	name string
}

// Throw raises value as it is. It returns only so that a Func can return its result.
func (c Call) Throw(value lua.LValue) int {
	c.Error(thrown{value}, 0)
	return 0
}

// Fail raises a message, with the place of the call.
func (c Call) Fail(format string, args ...any) int {
	return c.raise(lua.LString(fmt.Sprintf(format, args...)), 1)
}

// raise gives a message the place of the function so many levels up.
func (c Call) raise(value lua.LValue, level int) int {
	if text, ok := AsString(value); ok && level > 0 {
		if source, line := position(c.LState, level, false); line > 0 {
			c.Reserve(len(text))
			text = source + ":" + strconv.Itoa(line) + ": " + text
		}
		value = lua.LString(text)
	}
	return c.Throw(value)
}

func (c Call) require(condition bool, n int, problem string) {
	if !condition {
		c.Fail("bad argument #%d to '%s' (%s)", n, c.name, problem)
	}
}

func (c Call) expected(n int, kind string) {
	got := c.Get(n).Type().String()
	if n > c.GetTop() {
		got = "no value"
	}
	c.require(false, n, kind+" expected, got "+got)
}

func argument[T lua.LValue](c Call, n int, kind string) T {
	value, ok := c.Get(n).(T)
	if !ok {
		c.expected(n, kind)
	}
	return value
}

// Any returns an argument that must be given.
func (c Call) Any(n int) lua.LValue {
	c.require(n <= c.GetTop(), n, "value expected")
	return c.Get(n)
}

// String returns an argument that is a string or a number.
func (c Call) String(n int) string {
	text, ok := AsString(c.Get(n))
	if !ok {
		c.expected(n, "string")
	}
	return text
}

// Number returns an argument that is a number or spells one.
func (c Call) Number(n int) float64 {
	x, ok := AsNumber(c.Get(n))
	if !ok {
		c.expected(n, "number")
	}
	return x
}

// integer keeps to a range in which sums of positions cannot overflow.
func (c Call) integer(n int) int { return int(max(min(Truncate(c.Number(n)), 1<<53), -1<<53)) }

func (c Call) integerOr(n, absent int) int {
	if c.Get(n) == lua.LNil {
		return absent
	}
	return c.integer(n)
}

func (c Call) stringOr(n int, absent string) string {
	if c.Get(n) == lua.LNil {
		return absent
	}
	return c.String(n)
}

// readable returns the first argument, a table, seeing through a frozen one.
func (c Call) readable() *lua.LTable { return c.m.contents(argument[*lua.LTable](c, 1, "table")) }

// writable returns the first argument, a table that is not frozen.
func (c Call) writable() *lua.LTable {
	t := c.readable()
	if t != c.Get(1) {
		c.Throw(lua.LString("Attempt to modify a readonly table"))
	}
	return t
}

func (m *Machine) contents(t *lua.LTable) *lua.LTable {
	if t.Metatable != lua.LNil {
		if contents := m.frozen[t]; contents != nil {
			return contents
		}
	}
	return t
}

func (c Call) arguments(from int) []lua.LValue {
	values := make([]lua.LValue, max(c.GetTop()-from+1, 0))
	for i := range values {
		values[i] = c.Get(from + i)
	}
	return values
}

// Return pushes values and returns their number.
func (c Call) Return(values ...lua.LValue) int {
	for _, value := range values {
		c.Push(value)
	}
	return len(values)
}

// ReturnString is Return for a string.
func (c Call) ReturnString(s string) int { return c.Return(lua.LString(s)) }

// ReturnNumber is Return for a number.
func (c Call) ReturnNumber(x float64) int { return c.Return(Number(x)) }

func (c Call) returnInt(n int) int { return c.ReturnNumber(float64(n)) }

// Invoke calls a function, and returns its first result.
func (c Call) Invoke(function lua.LValue, args ...lua.LValue) lua.LValue {
	c.Push(function)
	c.Call(c.Return(args...), 1)
	result := c.Get(-1)
	c.Pop(1)
	return result
}
