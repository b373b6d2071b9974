package sandbox

import (
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Scripts store what cjson.encode and cmsgpack.pack give, as members of sets and items of filters, so
// a table's fields must come in the order that they have in Redis. That order follows from the size
// of the constructor and from every assignment since, nil included.
//
// gopher-lua lists a table's hashed keys as they are added. When the order is first needed, that
// list is played into a layout, which then takes its place. Later keys collect after the layout.

// tableInside has the fields of an LTable, most of which gopher-lua does not export.
type tableInside struct {
	metatable lua.LValue
	array     []lua.LValue
	dict      map[lua.LValue]lua.LValue
	strdict   map[string]lua.LValue
	keys      []lua.LValue
	k2i       map[lua.LValue]int // a key that is here is not added to keys again
}

func insideOf(t *lua.LTable) *tableInside { return (*tableInside)(unsafe.Pointer(t)) }

func (t *tableInside) list(entry lua.LValue) {
	if t.keys = append(t.keys, entry); t.k2i == nil { // gopher-lua makes the two together
		t.k2i = map[lua.LValue]int{}
	}
}

// addField is RawSetString without the entry in k2i, which is half of its cost. An assignment
// may then list the key once more, which changes nothing in a layout.
func (t *tableInside) addField(name string, value lua.LValue) {
	t.strdict[name] = value
	t.list(lua.LString(name))
}

// A room among a table's keys is the logarithm of how many nodes its constructor made.
type room uint8

func (room) String() string       { return "room" }
func (room) Type() lua.LValueType { return lua.LTNil }

// absent stands for nil in a field of a constructor, until layOut.
var absent lua.LValue = marker{"absent"}

func constructorField(c Call) int {
	if c.Get(1) == lua.LNil {
		return c.Return(absent)
	}
	return 1
}

// layOut takes a table from a constructor, and the number of its fields that have keys.
func layOut(c Call) int {
	t := c.Get(1).(*lua.LTable)
	inside, size := insideOf(t), roomFor(c.integer(2))
	for i, element := range inside.array { // a key may have turned out to be an index
		if isMarker(element) {
			inside.array[i] = lua.LNil
		}
	}
	isAbsent := func(key lua.LValue) bool { return isMarker(t.RawGetH(key)) }
	if !slices.ContainsFunc(inside.keys, isAbsent) {
		inside.list(size)
		return c.Return(t)
	}
	keys := inside.keys
	inside.keys = []lua.LValue{size}
	for _, key := range keys {
		if isAbsent(key) {
			t.RawSetH(key, lua.LNil)
			c.noteNil(t, key)
		} else {
			inside.keys = append(inside.keys, key)
		}
	}
	return c.Return(t)
}

// layoutOf brings t's layout up to date. If the script is stopped half way, the next call does it again.
func (c Call) layoutOf(t *lua.LTable) *layout {
	inside := insideOf(t)
	var l *layout
	if len(inside.keys) > 0 {
		if l, _ = inside.keys[0].(*layout); l != nil && len(inside.keys) == 1 {
			return l
		}
	}
	c.Reserve(len(inside.keys) * 2 * int(unsafe.Sizeof(node{})))
	if l == nil {
		l = new(layout)
		for _, key := range inside.keys {
			if size, ok := key.(room); ok {
				l.resize(size)
			}
		}
	}
	for _, key := range inside.keys {
		if key.Type() != lua.LTNil && !isMarker(key) {
			l.set(key, true)
			c.charge(l)
		}
	}
	clear(inside.keys)
	inside.keys = inside.keys[:0]
	inside.list(l)
	return l
}

// charge accounts for a layout's work, which keys that are made to collide can multiply.
func (c Call) charge(l *layout) {
	steps := l.steps
	l.steps = 0
	c.Work(steps)
}

// clearsField reports whether an assignment is of nil, to a string or to a number that is always hashed.
func clearsField(key, value lua.LValue) bool {
	if value != lua.LNil {
		return false
	}
	n, isNumber := key.(lua.LNumber)
	return key.Type() == lua.LTString || isNumber && !isDense(n)
}

// isDense reports whether n is an index that the array can hold.
func isDense(n lua.LNumber) bool { return n >= 1 && n < maxDense && n == lua.LNumber(int(n)) }

// noteNil follows an assignment of nil to a field. In Lua even a field that was not there takes a node.
func (c Call) noteNil(t *lua.LTable, key lua.LValue) {
	l := c.layoutOf(t)
	l.set(key, false)
	delete(insideOf(t).k2i, key)
	c.charge(l)
}
