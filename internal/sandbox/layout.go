package sandbox

import (
	"math"
	"math/bits"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A layout says where Lua 5.1 would keep a table's hashed keys, which it visits in the order of
// their nodes. It holds no values.
//
// Each key has a home node, given by its hash. A key whose home is taken goes to the last node that
// was never used, and is chained to its home; but a key that is away from its own home gives way.
// When no node is left, the keys move to as few nodes as hold them, from the last to the first.
type layout struct {
	nodes []node
	small [4]node // spares most tables an allocation for each size
	// fresh is the index from which no node is sought any more.
	fresh int32
	steps int // since they were last charged
}

type node struct {
	key  lua.LValue // nil if there never was one
	hash uint32
	next int32
	used bool // its value is not nil
}

const none = -1

func (*layout) String() string       { return "layout" }
func (*layout) Type() lua.LValueType { return lua.LTNil }

// hashOf is Redis's, which reads every byte of a string, and has no seed.
func hashOf(key lua.LValue) (hash uint32) {
	switch key := key.(type) {
	case lua.LString:
		hash = uint32(len(key))
		for i := len(key) - 1; i >= 0; i-- {
			hash ^= hash<<5 + hash>>2 + uint32(key[i])
		}
	case sparseIndex:
		hash = hashOf(key.LNumber)
	case lua.LNumber:
		if word := math.Float64bits(float64(key)); key != 0 {
			hash = uint32(word) + uint32(word>>32)
		}
	case lua.LBool:
		if key {
			hash = 1
		}
	default: // its address, which differs from run to run in Redis too
		hash = uint32(reflect.ValueOf(key).Pointer())
	}
	return hash
}

func (l *layout) home(key lua.LValue, hash uint32) int32 {
	last := uint32(len(l.nodes) - 1)
	switch key.(type) {
	case lua.LString, lua.LBool:
		return int32(hash & last)
	}
	return int32(hash % (last | 1))
}

func (l *layout) find(key lua.LValue, hash uint32) int32 {
	if name, ok := key.(lua.LString); ok { // it has been hashed
		l.steps += len(name) / 4
	}
	if len(l.nodes) == 0 {
		return none
	}
	i := l.home(key, hash)
	for ; i != none && (l.nodes[i].hash != hash || l.nodes[i].key != key); i = l.nodes[i].next {
		l.steps++
	}
	return i
}

// set follows an assignment, of nil unless used is set.
func (l *layout) set(key lua.LValue, used bool) {
	hash := hashOf(key)
	i := l.find(key, hash)
	if i == none {
		i = l.insert(key, hash)
	}
	l.nodes[i].used = used
}

// insert returns the node that it has given a new key.
func (l *layout) insert(key lua.LValue, hash uint32) int32 {
	if len(l.nodes) == 0 {
		l.resize(0)
	}
	at := l.home(key, hash)
	if occupant := l.nodes[at]; occupant.used {
		spare := l.takeFresh()
		if spare == none {
			l.rehash()
			return l.insert(key, hash)
		}
		if before := l.home(occupant.key, occupant.hash); before == at {
			l.nodes[spare].next, l.nodes[at].next, at = occupant.next, spare, spare
		} else {
			for ; l.nodes[before].next != at; before = l.nodes[before].next {
				l.steps++
			}
			l.nodes[before].next, l.nodes[spare], l.nodes[at].next = spare, occupant, none
		}
	}
	l.nodes[at].key, l.nodes[at].hash, l.nodes[at].used = key, hash, true
	return at
}

func (l *layout) takeFresh() int32 {
	for l.fresh > 0 {
		if l.fresh--; l.nodes[l.fresh].key == nil {
			return l.fresh
		}
	}
	return none
}

// rehash leaves room for one more key.
func (l *layout) rehash() {
	kept := slices.DeleteFunc(l.nodes, func(n node) bool { return !n.used })
	if len(l.nodes) <= len(l.small) { // resize may use the same memory
		kept = append(make([]node, 0, len(l.small)), kept...)
	}
	l.resize(roomFor(len(kept) + 1))
	for _, n := range slices.Backward(kept) {
		l.insert(n.key, n.hash)
	}
}

func roomFor(keys int) room { return room(bits.Len(uint(keys - 1))) }

func (l *layout) resize(size room) {
	l.nodes, l.fresh, l.steps = slices.Grow(l.small[:0], 1<<size)[:1<<size], 1<<size, l.steps+1<<size
	for i := range l.nodes {
		l.nodes[i] = node{next: none}
	}
}
