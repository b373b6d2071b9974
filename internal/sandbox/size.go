package sandbox

import (
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

const (
	// objectSize is about what a table or a closure takes without its contents.
	objectSize = 128
	// mapSize is the room that gopher-lua makes for the first field of a table that a constructor left empty.
	mapSize = 3 << 10
	// shortString is the length up to which a string counts once for each mention.
	shortString = 64
)

// Retained returns about the most memory that values keep alive, without their code and the shared libraries.
// Unlike the heap's growth, it is the same on every server.
func (m *Machine) Retained(values ...lua.LValue) (size int) {
	seen := map[any]bool{}
	first := func(identity any) bool {
		before := len(seen)
		seen[identity] = true
		return len(seen) > before
	}
	for len(values) > 0 {
		value := values[len(values)-1]
		values = values[:len(values)-1]
		switch v := value.(type) {
		case lua.LString:
			if len(v) <= shortString || first([2]any{unsafe.StringData(string(v)), len(v)}) {
				size += len(v)
			}
		case *lua.LFunction:
			if first(v) {
				size += objectSize + len(v.Upvalues)*pairSize
				for _, variable := range v.Upvalues {
					values = append(values, variable.Value())
				}
			}
		case *lua.LTable:
			if m.frozen[v] == nil && first(v) {
				size += insideOf(v).size()
				values = append(values, v.Metatable)
				v.ForEach(func(key, value lua.LValue) { values = append(values, key, value) })
			}
		}
	}
	return size
}

func (t *tableInside) size() int {
	size := objectSize + cap(t.array)*slotSize + (len(t.strdict)+len(t.dict)+cap(t.keys))*pairSize
	if t.keys != nil {
		size += mapSize
	}
	return size
}
