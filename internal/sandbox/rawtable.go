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

// A place is how far a traversal has come: an index of the array, or from maxDense on, one of the nodes.
type place = int

// pairFrom returns the first pair at or after a place, and the place after it. The key is nil at the end.
func (c Call) pairFrom(t *lua.LTable, from place) (key, value lua.LValue, next place) {
	inside := insideOf(t)
	for i := from; i < len(inside.array); i++ {
		if inside.array[i] != lua.LNil {
			return Number(float64(i + 1)), inside.array[i], i + 1
		}
	}
	if len(inside.keys) == 0 {
		return lua.LNil, lua.LNil, 0
	}
	nodes := c.layoutOf(t).nodes
	for i := max(from-maxDense, 0); i < len(nodes); i++ {
		if c.Work(1); !nodes[i].used {
			continue
		}
		if key, value = nodes[i].key, t.RawGetH(nodes[i].key); value != lua.LNil && !isMarker(value) {
			if index, ok := key.(sparseIndex); ok {
				key = index.LNumber
			}
			return key, value, maxDense + i + 1
		}
	}
	return lua.LNil, lua.LNil, 0
}

// placeAfter returns the place that follows one of t's keys.
func (c Call) placeAfter(t *lua.LTable, key lua.LValue) place {
	if key == lua.LNil {
		return 0
	}
	if i, _ := key.(lua.LNumber); isDense(i) {
		if t.RawGet(key) != lua.LNil || hashed(t, int(i)) == lua.LNil {
			return int(i)
		}
		key = sparseIndex{i}
	}
	l := c.layoutOf(t)
	node := l.find(key, hashOf(key))
	if c.charge(l); node == none {
		c.Throw(lua.LString("invalid key to 'next'"))
	}
	return maxDense + int(node) + 1
}

// Pairs yields the keys and values of t, without metamethods.
func (c Call) Pairs(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value, next := c.pairFrom(t, 0); key != lua.LNil && yield(key, value); key, value, next = c.pairFrom(t, next) {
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
// A short one is a single allocation.
func (c Call) NewArray(n int) *lua.LTable {
	if n > len(smallTable{}.room) {
		return c.CreateTable(min(n, maxDense), 0)
	}
	t := new(smallTable)
	*insideOf(&t.LTable) = tableInside{metatable: lua.LNil, array: t.room[:0]}
	return &t.LTable
}

// A smallTable has room for its first elements or keys.
type smallTable struct {
	lua.LTable
	room [4]lua.LValue
}

// SetElement sets t[i] in a table that is being filled in order, within the script's memory.
func (c Call) SetElement(t *lua.LTable, i int, value lua.LValue) {
	c.Reserve(slotSize)
	t.RawSetInt(i, value)
}

// NewRecord returns a table with one field.
func (c Call) NewRecord(name string, value lua.LValue) *lua.LTable {
	t := newRecord()
	insideOf(t).addField(name, value)
	return t
}

// newRecord returns a table that is about to be given fields by setField.
func newRecord() *lua.LTable {
	t := new(smallTable)
	*insideOf(&t.LTable) = tableInside{metatable: lua.LNil, strdict: map[string]lua.LValue{}, keys: t.room[:0], k2i: map[lua.LValue]int{}}
	return &t.LTable
}

// setField is a faster SetPair for a table from newRecord.
func (c Call) setField(t *lua.LTable, name string, value lua.LValue) {
	c.Reserve(pairSize)
	if value == lua.LNil {
		c.rawSet(t, lua.LString(name), value)
	} else {
		insideOf(t).addField(name, value)
	}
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
