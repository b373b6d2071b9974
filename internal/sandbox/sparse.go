package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every index below maxDense in a table's array, and fills the gap before it.
// So an element that is far from the others is hashed instead, under a sparseIndex. Every store
// that could leave a gap comes through rawSet. Reads stay in the virtual machine, which finds
// a hashed element through the table's overlay: a metatable that stands in for the script's own.

// maxGap is how many nils a new element may add to the array. Indexes up to it are never hashed.
const maxGap = 32

// A sparseIndex is the key of a hashed element. While a table has it, that slot of its array is nil.
type sparseIndex struct{ lua.LNumber }

// A marker is a key or value that scripts never see.
type marker struct{ lua.LString }

var (
	// cleared replaces a hashed element that is set to nil, so that next can still go on from it.
	cleared lua.LValue = marker{"cleared"}
	// overlayKey is where a script's metatable keeps its overlay.
	overlayKey lua.LValue = marker{"overlay"}
)

func isMarker(value lua.LValue) bool {
	_, is := value.(marker)
	return is
}

// mayBeSparse reports whether key is an index that may have to be hashed.
func mayBeSparse(key lua.LValue) (int, bool) {
	n, _ := key.(lua.LNumber)
	return int(n), n > maxGap && n < maxDense && n == lua.LNumber(int(n))
}

// isEvent reports whether key could name a metamethod.
func isEvent(key lua.LValue) bool {
	name, _ := key.(lua.LString)
	return strings.HasPrefix(string(name), "__")
}

// hashed returns the element that t has hashed at i, which may be cleared, or nil.
func hashed(t *lua.LTable, i int) lua.LValue {
	if t.Metatable == lua.LNil {
		return lua.LNil
	}
	return t.RawGetH(sparseIndex{lua.LNumber(i)})
}

// rawGet returns t[key], without metamethods.
func rawGet(t *lua.LTable, key lua.LValue) lua.LValue {
	if i, ok := mayBeSparse(key); ok {
		return Element(t, i)
	}
	return t.RawGet(key)
}

// rawSet sets t[key], without metamethods.
func (c Call) rawSet(t *lua.LTable, key, value lua.LValue) {
	if i, ok := mayBeSparse(key); ok {
		c.rawSetInt(t, i, value)
		return
	}
	if c.RawSet(t, key, value); clearsField(key, value) {
		c.noteNil(t, key)
	}
	if isEvent(key) {
		if overlay, ok := t.RawGetH(overlayKey).(*lua.LTable); ok && key != lua.LString("__index") {
			overlay.RawSet(key, value)
		}
	}
}

// rawSetInt moves elements only when it adds one, so a traversal may change or clear them.
func (c Call) rawSetInt(t *lua.LTable, i int, value lua.LValue) {
	switch {
	case i <= maxGap || i >= maxDense || t.RawGetInt(i) != lua.LNil:
		t.RawSetInt(i, value)
	case value == lua.LNil:
		if hashed(t, i) != lua.LNil {
			t.RawSetH(sparseIndex{lua.LNumber(i)}, cleared)
		}
	case hashed(t, i) == lua.LNil && i-1 <= len(insideOf(t).array)+maxGap:
		t.RawSetInt(i, value)
		unhashFrom(t, i+1)
	default:
		t.RawSetH(sparseIndex{lua.LNumber(i)}, value)
		if !c.m.isSparse(t) {
			t.Metatable = c.m.overlayFor(t.Metatable)
		}
	}
}

// unhashFrom moves a run of hashed elements to the array, so that a table without holes
// ends up as an array in whatever order it was filled.
func unhashFrom(t *lua.LTable, i int) {
	for value := hashed(t, i); value != lua.LNil && !isMarker(value); value = hashed(t, i) {
		t.RawSetH(sparseIndex{lua.LNumber(i)}, lua.LNil)
		t.RawSetInt(i, value)
		i++
	}
}

func (m *Machine) isSparse(t *lua.LTable) bool {
	return m.beneathOverlay(t.Metatable) != t.Metatable
}

// overlayFor returns a metatable that finds hashed elements, and otherwise has the events
// of the script's own. It keeps that, which may be nil, as its own Metatable.
func (m *Machine) overlayFor(metatable lua.LValue) lua.LValue {
	own, ok := metatable.(*lua.LTable)
	if !ok {
		return m.plainOverlay
	}
	if own.RawGetH(overlayKey) == lua.LNil {
		overlay := m.root.CreateTable(0, 1)
		own.ForEach(func(key, value lua.LValue) {
			if isEvent(key) {
				overlay.RawSet(key, value)
			}
		})
		overlay.RawSetString("__index", m.indexSparse)
		overlay.Metatable = own
		own.RawSetH(overlayKey, overlay)
	}
	return own.RawGetH(overlayKey)
}

// beneathOverlay returns the script's own metatable in place of an overlay.
func (m *Machine) beneathOverlay(metatable lua.LValue) lua.LValue {
	if overlay, ok := metatable.(*lua.LTable); ok && overlay.RawGetString("__index") == m.indexSparse {
		return overlay.Metatable
	}
	return metatable
}

// indexSparse is the __index of every overlay.
func indexSparse(c Call) int {
	t, key := c.readable(), c.Get(2)
	value := rawGet(t, key)
	own, ok := c.m.beneathOverlay(t.Metatable).(*lua.LTable)
	if value != lua.LNil || !ok {
		return c.Return(value)
	}
	switch handler := own.RawGetString("__index").(type) {
	case *lua.LNilType:
		return c.Return(lua.LNil)
	case *lua.LFunction:
		return c.Return(c.Invoke(handler, t, key))
	default:
		return c.Return(c.GetTable(handler, key))
	}
}

// storeSpecial comes before an assignment, whose table, key and value it takes. It makes
// the assignment and returns true if the virtual machine must not.
func storeSpecial(c Call) int {
	target, key := c.Get(1), c.Get(2)
	if _, ok := mayBeSparse(key); !ok && !isEvent(key) && !clearsField(key, c.Get(3)) {
		return 0
	}
	for range lua.MaxTableGetLoop {
		t, ok := target.(*lua.LTable)
		if !ok {
			break
		}
		if target = c.GetMetaField(t, "__newindex"); target == lua.LNil || rawGet(t, key) != lua.LNil {
			c.rawSet(t, key, c.Get(3))
			return c.Return(lua.LTrue)
		}
	}
	return 0
}

// constructorKey takes a key and the number of the constructor's elements that have none.
// It has the virtual machine hash an index beyond those, for settle to find.
func constructorKey(c Call) int {
	if i, ok := mayBeSparse(c.Get(1)); ok && i > c.integer(2) {
		return c.Return(sparseIndex{lua.LNumber(i)})
	}
	return c.Return(c.Get(1))
}

// settle gives the elements that a constructor has hashed their proper places.
func settle(c Call) int {
	t := c.readable()
	for _, key := range slices.Clone(insideOf(t).keys) {
		if index, ok := key.(sparseIndex); ok {
			value := t.RawGetH(key)
			t.RawSetH(key, lua.LNil)
			if i := int(index.LNumber); t.RawGetInt(i) == lua.LNil { // a call's last values come later, and win
				c.rawSetInt(t, i, value)
			}
		}
	}
	return c.Return(t)
}
