package sandbox

import lua "github.com/yuin/gopher-lua"

// nest runs do one level of pcall or coroutines deeper.
func (c Call) nest(do func()) {
	if c.m.depth >= maxNesting {
		c.Throw(lua.LString("C stack overflow"))
	}
	c.m.depth++
	defer func() { c.m.depth-- }()
	do()
	c.check(c.m.stopped)
}

// try replaces the top values, a function and its arguments, by true and its results.
func (c Call) try(values int) (failure *Failure) {
	t := c.borrowThread()
	c.XMoveTo(t.LState, values)
	c.nest(func() { failure = t.protect(values) })
	if failure == nil {
		c.Push(lua.LTrue)
		t.XMoveTo(c.LState, t.GetTop())
	}
	c.m.returnThread(t)
	return failure
}

func pcall(c Call) int {
	c.Any(1)
	failure := c.try(c.GetTop())
	if failure == nil {
		return c.GetTop()
	}
	if t, ok := failure.Value.(*lua.LTable); ok { // as in Redis, which once raised strings
		if text, ok := AsString(t.RawGetString("err")); ok {
			return c.Return(lua.LFalse, lua.LString(text))
		}
	}
	return c.Return(lua.LFalse, failure.Value)
}

func xpcall(c Call) int {
	handler := c.Any(2)
	c.SetTop(1)
	failure := c.try(1)
	if failure == nil {
		return c.GetTop()
	}
	if c.try(c.Return(handler, failure.Value)) != nil {
		return c.Return(lua.LFalse, lua.LString("error in error handling"))
	}
	return c.Return(lua.LFalse, c.Get(2))
}
