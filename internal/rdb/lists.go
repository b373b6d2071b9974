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
		if e.tinyString(element) {
			continue
		}
		if e.element(element); !e.spill() {
			return
		}
	}
}

// list returns nil for an empty one.
func (d *decoder) list(kind byte) value.Object {
	built, size, nodes := list.NewBuilder(), 0, uint64(1)
	add := func(element []byte) {
		if size += list.Cost(element); d.admit(size + len(d.text)) {
			built.Add(element)
		}
	}
	if kind != typeListZiplist {
		nodes = d.number()
	}
	for ; nodes > 0 && d.ok(); nodes-- {
		if walk := d.nodeWalker(kind); walk == nil {
			add(d.view(&d.text))
		} else {
			d.check(walk(d.view(&d.text), add), badPacked)
		}
	}
	if l := built.Finish(); l.Len() > 0 {
		return l
	}
	return nil
}

// nodeWalker returns nil if the next node is a single element.
func (d *decoder) nodeWalker(kind byte) walker {
	switch kind {
	case typeList:
		return nil
	case typeQuicklist2:
		node := d.number()
		if d.check(node == nodeElement || node == nodeListpack, "unknown kind of list node"); node == nodeListpack {
			return listpack
		}
		return nil
	}
	return ziplist
}
