package rdb

import (
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/value"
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

// maxSpelling bounds how many times larger a packed integer is as an element.
const maxSpelling = 3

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
	built, nodes := list.NewBuilder(), uint64(1)
	if kind != typeListZiplist {
		nodes = d.number()
	}
	for ; nodes > 0 && d.ok(); nodes-- {
		walk := d.nodeWalker(kind, built)
		switch node := d.view(&d.text); {
		case walk == nil:
			if d.admit(built.Size() + len(d.text) + len(node)) {
				built.Add(node)
			}
		case d.admit(built.Size() + len(d.text) + maxSpelling*len(node)):
			d.check(walk(node, built.Add), badPacked)
		}
	}
	if l := built.Finish(); l.Len() > 0 {
		return l
	}
	return nil
}

// nodeWalker returns nil if the next node is a single element.
func (d *decoder) nodeWalker(kind byte, built *list.Builder) walker {
	switch kind {
	case typeList:
		return nil
	case typeQuicklist2:
		node := d.number()
		if d.check(node == nodeElement || node == nodeListpack, "unknown kind of list node"); node == nodeListpack {
			return func(data []byte, visit func([]byte)) bool { return listpackInRuns(data, visit, built.AddListpackRun) }
		}
		return nil
	}
	return ziplist
}
