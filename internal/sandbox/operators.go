package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/base/cmath"
)

// helpers are the functions that the rewriter puts in place of operators.
var helpers = Library{
	"concat":  concat,
	"append":  appendValues,
	"store":   storeSpecial,
	"key":     constructorKey,
	"field":   constructorField,
	"lay out": layOut,
	"settle":  settle,
	"globals": func(c Call) int { return c.Return(c.m.globalsView) },
	"length": func(c Call) int {
		switch v := c.Get(1).(type) {
		case lua.LString:
			return c.returnInt(len(v))
		case *lua.LTable:
			return c.returnInt(length(v))
		}
		return c.Fail("attempt to get length of a %s value", c.Get(1).Type())
	},
	"limit": func(c Call) int {
		x, ok := AsNumber(c.Get(1))
		if !ok {
			c.Fail("'for' %s must be a number", c.String(2))
		}
		return c.ReturnNumber(x)
	},
}

var operatorEvents = map[string]string{"+": "__add", "-": "__sub", "*": "__mul", "/": "__div", "%": "__mod", "^": "__pow"}

// stringArithmetic reads numbers as Lua does, where gopher-lua takes "010" for eight. These
// are helpers too.
var stringArithmetic = Library{
	"__add": arithmetic("__add", func(a, b float64) float64 { return a + b }),
	"__sub": arithmetic("__sub", func(a, b float64) float64 { return a - b }),
	"__mul": arithmetic("__mul", func(a, b float64) float64 { return a * b }),
	"__div": arithmetic("__div", func(a, b float64) float64 { return a / b }),
	"__mod": arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }),
	"__pow": arithmetic("__pow", cmath.Pow),
	"__unm": func(c Call) int { return c.ReturnNumber(-c.Number(1)) },
}

func arithmetic(event string, operate func(a, b float64) float64) Func {
	return func(c Call) int {
		a, isNumber := AsNumber(c.Get(1))
		if b, ok := AsNumber(c.Get(2)); ok && isNumber {
			return c.ReturnNumber(operate(a, b))
		}
		return c.Return(c.delegate(event, "perform arithmetic on", c.Get(1), c.Get(2), isNumber))
	}
}

// delegate leaves an operation to a table's metamethod, or blames the operand that is unfit.
func (c Call) delegate(event, verb string, a, b lua.LValue, firstIsFit bool) lua.LValue {
	for _, operand := range [...]lua.LValue{a, b} {
		if method := c.GetMetaField(operand, event); method != lua.LNil && operand.Type() == lua.LTTable {
			return c.Invoke(method, a, b)
		}
	}
	if firstIsFit {
		a = b
	}
	c.Fail("attempt to %s a %s value", verb, a.Type())
	return nil
}

// concat works from the right, joining each run of strings and numbers at once.
func concat(c Call) int {
	var room [maxOperands]string
	for top := c.GetTop(); top > 1; top = c.GetTop() {
		size, first := 0, top+1
		for ; first > 1 && lua.LVCanConvToString(c.Get(first-1)); first-- {
			room[first-2], _ = AsString(c.Get(first - 1))
			size += len(room[first-2])
		}
		if first < top {
			b := builder{c: c}
			b.reserve(size)
			b.add(room[first-1 : top]...)
			c.Replace(first, lua.LString(b.String()))
		} else {
			first = top - 1
			c.Replace(first, c.delegate("__concat", "concatenate", c.Get(first), c.Get(top), lua.LVCanConvToString(c.Get(first))))
		}
		c.SetTop(first)
	}
	return 1
}
