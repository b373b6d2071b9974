package sandbox

import (
	"context"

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
)

// A thread is a stack of calls. Each pcall has one of its own, because an error in
// gopher-lua cuts every closure on the stack off from the variables that it shares.
type thread struct {
	*lua.LState
	guard   *lua.LFunction
	entry   func(Call) // what the guard runs
	failure *Failure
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
