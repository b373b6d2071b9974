package sandbox

import (
	"errors"
	"fmt"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

var errScriptEnded = errors.New("the script has ended")

// A coroutine is one of Go's, because gopher-lua's own lose values and errors.
type coroutine struct {
	body    *lua.LFunction
	status  string
	values  []lua.LValue // on their way in or out
	failure *Failure
	next    func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
}

func (co *coroutine) String() string       { return fmt.Sprintf("thread: %p", co) }
func (co *coroutine) Type() lua.LValueType { return lua.LTThread }

var coroutineLibrary = Library{
	"create": func(c Call) int { return c.Return(newCoroutine(c)) },
	"status": func(c Call) int { return c.ReturnString(argument[*coroutine](c, 1, "coroutine").status) },
	"resume": func(c Call) int {
		values, ok := argument[*coroutine](c, 1, "coroutine").resume(c, c.arguments(2))
		return c.Return(lua.LBool(ok)) + c.Return(values...)
	},
	"wrap": func(c Call) int {
		co := newCoroutine(c)
		return c.Return(c.m.function("wrap", func(c Call) int {
			values, ok := co.resume(c, c.arguments(1))
			if !ok {
				c.raise(values[0], 1)
			}
			return c.Return(values...)
		}))
	},
	"running": func(c Call) int {
		if c.m.running == nil {
			return c.Return(lua.LNil)
		}
		return c.Return(c.m.running)
	},
	"yield": func(c Call) int {
		co := c.m.running
		if co == nil {
			return c.Throw(lua.LString("attempt to yield across metamethod/C-call boundary"))
		}
		if co.values = c.arguments(1); !co.yield(struct{}{}) {
			c.Stop(errScriptEnded)
		}
		return c.Return(co.values...)
	},
}

func newCoroutine(c Call) *coroutine {
	return &coroutine{body: argument[*lua.LFunction](c, 1, "function"), status: "suspended"}
}

func (co *coroutine) resume(c Call, args []lua.LValue) (results []lua.LValue, ok bool) {
	if co.status != "suspended" {
		return []lua.LValue{lua.LString("cannot resume " + co.status + " coroutine")}, false
	}
	c.nest(func() {
		if co.next == nil {
			co.start(c.m, c.borrowThread())
		}
		caller, depth := c.m.running, c.m.depth
		if caller != nil {
			caller.status = "normal"
			defer func() { caller.status = "running" }()
		}
		c.m.running, co.status, co.values = co, "running", args
		if _, yielded := co.next(); yielded {
			co.status = "suspended"
		}
		c.m.running, c.m.depth = caller, depth // it may have yielded from inside pcall
	})
	if co.failure != nil {
		return []lua.LValue{co.failure.Value}, false
	}
	return co.values, true
}

func (co *coroutine) start(m *Machine, t *thread) {
	m.coroutines[co] = struct{}{}
	co.next, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		inner := Call{LState: t.LState, m: m}
		co.yield = yield
		t.Push(co.body)
		co.failure = t.protect(1 + inner.Return(co.values...))
		co.values, co.status = inner.arguments(1), "dead"
		delete(m.coroutines, co)
		m.returnThread(t)
	})
}

func (m *Machine) endCoroutines() {
	for co := range m.coroutines {
		co.stop()
	}
	m.depth, m.running = 0, nil
}
