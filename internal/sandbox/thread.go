package sandbox

import (
	"context"
	"fmt"
	"regexp"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxFrames      = 16384 // of calls outside pcall and coroutines
	maxInnerFrames = 1024  // of calls inside each
	minRegisters   = 256
	registerStep   = 8192
	maxRegisters   = 1 << 18
	// maxNesting is Lua's limit for pcall and coroutines within each other.
	maxNesting = 200
	maxIdle    = 8
	maxMessage = 256
)

// A thread is a stack of calls. Each pcall has one of its own, because an error in
// gopher-lua cuts every closure on the stack off from the variables that it shares.
type thread struct {
	*lua.LState
	guard   *lua.LFunction
	entry   func(Call) // what the guard runs
	failure *Failure
}

// A Failure is an error that a script raised.
type Failure struct {
	Value lua.LValue
	// Source and Line say where. Line is zero if no Lua function was running.
	Source string
	Line   int
	// Stopped is the reason, if the script was ended from outside.
	Stopped error
}

func (m *Machine) newThread(frames int) *thread {
	m.root.Options = lua.Options{
		CallStackSize: frames, RegistrySize: minRegisters, RegistryGrowStep: registerStep, RegistryMaxSize: maxRegisters,
	}
	t := &thread{entry: func(c Call) { c.Call(c.GetTop()-1, lua.MultRet) }}
	t.LState, _ = m.root.NewThread()
	t.SetContext(&interrupter{context.Background(), m})
	t.guard = m.function("", t.callGuarded)
	return t
}

// protect calls the guard with the values above it: by default, a function and its arguments.
func (t *thread) protect(values int) (failure *Failure) {
	if err := t.PCall(values, lua.MultRet, nil); err != nil {
		failure, t.failure = t.failure, nil
	}
	return failure
}

// callGuarded notes a failure while its stack still stands.
func (t *thread) callGuarded(c Call) int {
	defer func() {
		if raised := recover(); raised != nil {
			t.failure = &Failure{Value: valueOf(raised)}
			t.failure.Source, t.failure.Line = position(t.LState, 0, true)
			panic(&lua.ApiError{StackTrace: "none"}) // or PCall writes one, with a line for every tail call
		}
	}()
	t.entry(c)
	return t.GetTop()
}

// position returns the place of the function so many levels up the stack, or with
// search, of the first one from there that is in Lua.
func position(l *lua.LState, level int, search bool) (source string, line int) {
	for ; ; level++ {
		frame, found := l.GetStack(level)
		if !found {
			return "", 0
		}
		_, _ = l.GetInfo("Sl", frame, nil) // these options are valid
		if frame.CurrentLine >= 0 || !search {
			return frame.Source, max(frame.CurrentLine, 0)
		}
	}
}

// A thrown value passes from a script to its pcall unchanged.
type thrown struct{ lua.LValue }

// rewordings turn the virtual machine's errors into Lua's, short of the names of variables.
var rewordings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?s)attempt to index a non-table object\((\w+)\) with key .*`), "attempt to index a $1 value"},
	{regexp.MustCompile(`cannot perform \w+ operation between (?:number and (\w+)|(\w+) and \w+)`), "attempt to perform arithmetic on a $1$2 value"},
	{regexp.MustCompile(`a non-function object`), "a nil value"},
	{regexp.MustCompile(`__unm undefined`), "attempt to negate a value that is not a number"},
	{regexp.MustCompile(`registry overflow`), "stack overflow"},
}

func valueOf(raised any) lua.LValue {
	failure, ok := raised.(*lua.ApiError)
	if !ok { // gopher-lua leaves some limits to Go's checks of bounds
		return lua.LString(fmt.Sprint(raised))
	}
	if value, ok := failure.Object.(thrown); ok {
		return value.LValue
	}
	text := failure.Object.String()
	text = text[:min(len(text), maxMessage)]
	for _, r := range rewordings {
		text = r.pattern.ReplaceAllString(text, r.replacement)
	}
	return lua.LString(text)
}

// borrowThread returns a thread that is ready for a function and its arguments.
func (c Call) borrowThread() (t *thread) {
	m := c.m
	if last := len(m.idle) - 1; last >= 0 {
		t, m.idle = m.idle[last], m.idle[:last]
	} else {
		c.Reserve(maxInnerFrames * 100)
		t = m.newThread(maxInnerFrames)
	}
	t.Push(t.guard)
	return t
}

func (m *Machine) returnThread(t *thread) {
	if t.SetTop(0); len(m.idle) < maxIdle {
		m.idle = append(m.idle, t)
	}
}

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
