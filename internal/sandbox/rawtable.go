package sandbox

import (
	"iter"
	"sort"

	lua "github.com/yuin/gopher-lua"
)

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

// setField is SetPair for a name that need not become a value first.
func (c Call) setField(t *lua.LTable, name string, value lua.LValue) {
	c.Reserve(pairSize)
	t.RawSetString(name, value)
}

// SetPair sets t[key], within the script's memory.
func (c Call) SetPair(t *lua.LTable, key, value lua.LValue) {
	size := pairSize
	if n, ok := key.(lua.LNumber); ok && n > 0 && n < maxDense { // the gap below it is filled
		size += int(n) * slotSize / 3
	}
	c.Reserve(size)
	c.RawSet(t, key, value)
}

// shape returns the number of keys in t and the greatest, which is -1 unless all are positive integers.
func (c Call) shape(t *lua.LTable) (count, greatest int) {
	for key := range c.Pairs(t) {
		count++
		if n, _ := key.(lua.LNumber); greatest >= 0 && n >= 1 && n == lua.LNumber(Truncate(float64(n))) {
			greatest = max(greatest, int(n))
		} else {
			greatest = -1
		}
	}
	return count, greatest
}
