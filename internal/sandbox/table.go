package sandbox

import (
	"iter"
	"sort"

	lua "github.com/yuin/gopher-lua"
)

var tableLibrary = Library{
	"concat": tableConcat, "insert": tableInsert, "remove": tableRemove, "sort": tableSort, "maxn": tableMaxN,
	"getn":     func(c Call) int { return c.returnInt(length(c.readable())) },
	"setn":     func(c Call) int { return c.Fail("'setn' is obsolete") },
	"foreach":  func(c Call) int { return visit(c, c.Pairs(c.readable())) },
	"foreachi": func(c Call) int { return visit(c, elements(c.readable())) },
}

func visit(c Call, pairs iter.Seq2[lua.LValue, lua.LValue]) int {
	visitor := argument[*lua.LFunction](c, 2, "function")
	for key, value := range pairs {
		if result := c.Invoke(visitor, key, value); result != lua.LNil {
			return c.Return(result)
		}
		c.Work(1)
	}
	return 0
}

func tableMaxN(c Call) int {
	var greatest lua.LNumber
	for key := range c.Pairs(c.readable()) {
		if n, ok := key.(lua.LNumber); ok {
			greatest = max(greatest, n)
		}
	}
	return c.Return(greatest)
}

func tableConcat(c Call) int {
	t, separator, b := c.readable(), c.stringOr(2, ""), builder{c: c}
	for i, last := c.integerOr(3, 1), c.integerOr(4, length(t)); i <= last; i++ {
		text, ok := AsString(Element(t, i))
		if !ok {
			c.Fail("invalid value (%s) at index %d in table for 'concat'", Element(t, i).Type(), i)
		}
		if b.add(text); i < last {
			b.add(separator)
		}
		c.Work(1)
	}
	return c.ReturnString(b.String())
}

func tableInsert(c Call) int {
	t := c.writable()
	place := length(t) + 1
	switch c.GetTop() {
	case 2:
	case 3:
		for wanted := c.integer(2); place > wanted; place-- {
			c.rawSetInt(t, place, Element(t, place-1))
			c.Work(1)
		}
		place = c.integer(2)
	default:
		c.Fail("wrong number of arguments to 'insert'")
	}
	c.rawSetInt(t, place, c.Get(-1))
	return 0
}

func tableRemove(c Call) int {
	t := c.writable()
	last := length(t)
	place := c.integerOr(2, last)
	if place < 1 || place > last {
		return 0
	}
	for c.Push(Element(t, place)); place < last; place++ {
		c.rawSetInt(t, place, Element(t, place+1))
		c.Work(1)
	}
	c.rawSetInt(t, last, lua.LNil)
	return 1
}

func tableSort(c Call) int {
	t, less := c.writable(), c.LessThan
	if c.Get(2) != lua.LNil {
		order := argument[*lua.LFunction](c, 2, "function")
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(c.Invoke(order, a, b)) }
	}
	c.Reserve(length(t) * slotSize)
	values := make([]lua.LValue, length(t))
	for i := range values {
		values[i] = Element(t, i+1)
	}
	sort.Slice(values, func(i, j int) bool {
		c.Work(1)
		return less(values[i], values[j])
	})
	for i, value := range values {
		c.rawSetInt(t, i+1, value)
	}
	return 0
}
