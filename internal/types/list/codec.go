package list

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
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

func encodeList(e *codec.Encoder, o value.Object) {
	l := o.(*List)
	e.Length(l.Len())
	for element := range l.All {
		if e.TinyString(element) {
			continue
		}
		if e.Element(element); !e.Spill() {
			return
		}
	}
}

// decodeList returns nil for an empty one.
func decodeList(d *codec.Decoder, kind codec.Tag) value.Object {
	built, nodes := NewBuilder(), uint64(1)
	if kind != typeListZiplist {
		nodes = d.Number()
	}
	for ; nodes > 0 && d.OK(); nodes-- {
		walk := nodeWalker(d, kind, built)
		switch node := d.View(&d.Text); {
		case walk == nil:
			if d.Reserve(built.Size() + len(node)) {
				built.Add(node)
			}
		case d.Reserve(built.Size() + maxSpelling*len(node)):
			d.Check(walk(node, built.Add), codec.BadPacked)
		}
	}
	if l := built.Finish(); l.Len() > 0 {
		return l
	}
	return nil
}

// nodeWalker returns nil if the next node is a single element.
func nodeWalker(d *codec.Decoder, kind codec.Tag, built *Builder) codec.Walker {
	switch kind {
	case typeList:
		return nil
	case typeQuicklist2:
		node := d.Number()
		if d.Check(node == nodeElement || node == nodeListpack, "unknown kind of list node"); node == nodeListpack {
			return func(data []byte, visit func([]byte)) bool {
				return codec.ListpackInRuns(data, visit, built.AddListpackRun)
			}
		}
		return nil
	}
	return codec.Ziplist
}
