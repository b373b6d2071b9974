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

// Element returns t[i], without metamethods.
func Element(t *lua.LTable, i int) lua.LValue {
	if i > 0 && i < maxDense {
		return t.RawGetInt(i)
	}
	return t.RawGetH(lua.LNumber(i))
}

// length is the operator #.
func length(t *lua.LTable) int {
	present := t.Len()
	if present < maxDense-1 {
		t.Remove(present + 1) // Len scans the nils that popping leaves, so they must not pile up
		return present
	}
	absent := maxDense
	for absent < 1<<40 && Element(t, absent) != lua.LNil {
		present, absent = absent, 2*absent
	}
	return present + sort.Search(absent-present-1, func(i int) bool { return Element(t, present+1+i) == lua.LNil })
}

// successor is Lua's next.
func successor(t *lua.LTable, key lua.LValue) (nextKey, value lua.LValue) {
	// gopher-lua loses its place in an array that has shrunk below the key.
	if i, _ := key.(lua.LNumber); i >= 1 && i < maxDense && i == lua.LNumber(int(i)) && t.RawGet(key) == lua.LNil {
		if last := t.Len(); last == 0 {
			key = lua.LNil
		} else if int(i) > last {
			key = lua.LNumber(last)
		}
	}
	return t.Next(key)
}

// Pairs yields the keys and values of t, without metamethods.
func (c Call) Pairs(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := t.Next(lua.LNil); key != lua.LNil && yield(key, value); key, value = successor(t, key) {
			c.Work(1)
		}
	}
}

func elements(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for i := range length(t) {
			if !yield(lua.LNumber(i+1), Element(t, i+1)) {
				return
			}
		}
	}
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
			t.RawSetInt(place, Element(t, place-1))
			c.Work(1)
		}
		place = c.integer(2)
	default:
		c.Fail("wrong number of arguments to 'insert'")
	}
	t.RawSetInt(place, c.Get(-1))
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
		t.RawSetInt(place, Element(t, place+1))
		c.Work(1)
	}
	t.RawSetInt(last, lua.LNil)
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
		t.RawSetInt(i+1, value)
	}
	return 0
}

// NewArray returns a table that is about to be given n elements by SetElement.
func (c Call) NewArray(n int) *lua.LTable { return c.CreateTable(min(n, maxDense), 0) }

// SetElement sets t[i], within the script's memory.
func (c Call) SetElement(t *lua.LTable, i int, value lua.LValue) {
	c.Reserve(slotSize)
	t.RawSetInt(i, value)
}

// NewRecord returns a table with one field.
func (c Call) NewRecord(name string, value lua.LValue) *lua.LTable {
	t := c.CreateTable(0, 1)
	t.RawSetString(name, value)
	return t
}

// SetPair sets t[key], within the script's memory.
func (c Call) SetPair(t *lua.LTable, key, value lua.LValue) {
	size := 4 * slotSize
	if n, ok := key.(lua.LNumber); ok && n > 0 && n < maxDense { // the gap below it is filled
		size += int(n) * slotSize / 3
	}
	c.Reserve(size)
	c.RawSet(t, key, value)
}
