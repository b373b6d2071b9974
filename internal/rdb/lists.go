package rdb

import (
	"github.com/bitloom/bitloom/internal/list"
	"github.com/bitloom/bitloom/internal/value"
)

// The forms of a list. Bitloom writes the first.
const (
	typeList        = 1  // a count, and the elements
	typeListZiplist = 10 // one ziplist
	typeQuicklist   = 14 // a count, and ziplists
	typeQuicklist2  = 18 // a count, and nodes that each start with their kind
)

// The kinds of node.
const (
	nodeElement  = 1
	nodeListpack = 2
)

func isList(kind byte) bool {
	return kind == typeList || kind == typeListZiplist || kind == typeQuicklist || kind == typeQuicklist2
}

func (e *encoder) list(l *list.List) {
	e.length(l.Len())
	for element := range l.All {
		if e.string(element); !e.spill() {
			return
		}
	}
}

// list returns nil for an empty one.
func (d *decoder) list(kind byte) value.Object {
	l, nodes := new(list.List), uint64(1)
	add := func(element []byte) {
		if d.admit(l.Size() + len(d.text) + len(element)) {
			l.Push(list.Right, element)
		}
	}
	if kind != typeListZiplist {
		nodes = d.number()
	}
	for ; nodes > 0 && d.ok(); nodes-- {
		walk := d.nodeWalker(kind)
		d.check(walk(d.string(&d.text), add), badPacked)
	}
	if l.Len() == 0 {
		return nil
	}
	return l
}

func (d *decoder) nodeWalker(kind byte) walker {
	switch kind {
	case typeList:
		return single
	case typeQuicklist2:
		node := d.number()
		if d.check(node == nodeElement || node == nodeListpack, "unknown kind of list node"); node == nodeListpack {
			return listpack
		}
		return single
	}
	return ziplist
}

func single(data []byte, visit func([]byte)) bool {
	visit(data)
	return true
}
