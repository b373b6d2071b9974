package sandbox

import (
	"iter"
	"sort"

	lua "github.com/yuin/gopher-lua"
)

// Element returns t[i], without metamethods.
func Element(t *lua.LTable, i int) lua.LValue {
	if i < 1 || i >= maxDense {
		return t.RawGetH(lua.LNumber(i))
	}
	if value := t.RawGetInt(i); value != lua.LNil {
		return value
	}
	if value := hashed(t, i); !isMarker(value) {
		return value
	}
	return lua.LNil
}

// length is the operator #.
func length(t *lua.LTable) int {
	present := t.Len()
	if Element(t, present+1) == lua.LNil {
		t.Remove(present + 1) // Len scans the nils that popping leaves, so they must not pile up
		return present
	}
	absent := present + 1
	for absent < 1<<40 && Element(t, absent) != lua.LNil {
		present, absent = absent, 2*absent
	}
	return present + sort.Search(absent-present-1, func(i int) bool { return Element(t, present+1+i) == lua.LNil })
}

// successor is Lua's next.
func successor(t *lua.LTable, key lua.LValue) (nextKey, value lua.LValue) {
	nextKey, value = t.Next(placeOf(t, key))
	for isMarker(nextKey) || isMarker(value) {
		nextKey, value = t.Next(nextKey)
	}
	if index, ok := nextKey.(sparseIndex); ok {
		nextKey = index.LNumber
	}
	return nextKey, value
}

// placeOf returns the key from which gopher-lua goes on to what follows the script's key.
func placeOf(t *lua.LTable, key lua.LValue) lua.LValue {
	i, _ := key.(lua.LNumber)
	if inRange := i >= 1 && i < maxDense && i == lua.LNumber(int(i)); !inRange || t.RawGet(key) != lua.LNil {
		return key
	}
	if hashed(t, int(i)) != lua.LNil {
		return sparseIndex{i}
	}
	// gopher-lua loses its place in an array that has shrunk below the key.
	if last := t.Len(); last > 0 {
		return min(i, lua.LNumber(last))
	}
	return lua.LNil
}

// Pairs yields the keys and values of t, without metamethods.
func (c Call) Pairs(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := successor(t, lua.LNil); key != lua.LNil && yield(key, value); key, value = successor(t, key) {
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

// SetElement sets t[i] in a table that is being filled in order, within the script's memory.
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
	c.Reserve(pairSize)
	c.rawSet(t, key, value)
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
