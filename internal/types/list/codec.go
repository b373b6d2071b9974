package list

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// The forms of a list. Bitloom writes the first.
const (
	TypeList        = 1  // a count, and the elements
	TypeListZiplist = 10 // one ziplist
	typeQuicklist   = 14 // a count, and ziplists
	typeQuicklist2  = 18 // a count, and nodes that each start with their kind
)

// The kinds of node.
const (
	NodeElement  = 1
	NodeListpack = 2
)

// maxSpelling bounds how many times larger a packed integer is as an element.
const maxSpelling = 3

func IsList(kind byte) bool {
	return kind == TypeList || kind == TypeListZiplist || kind == typeQuicklist || kind == typeQuicklist2
}

func EncodeList(e *codec.Encoder, l *List) {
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

// DecodeList returns nil for an empty one.
func DecodeList(d *codec.Decoder, kind byte) value.Object {
	built, nodes := NewBuilder(), uint64(1)
	if kind != TypeListZiplist {
		nodes = d.Number()
	}
	for ; nodes > 0 && d.OK(); nodes-- {
		walk := nodeWalker(d, kind, built)
		switch node := d.View(&d.Text); {
		case walk == nil:
			if d.Reserve(built.Size() + len(d.Text) + len(node)) {
				built.Add(node)
			}
		case d.Reserve(built.Size() + len(d.Text) + maxSpelling*len(node)):
			d.Check(walk(node, built.Add), codec.BadPacked)
		}
	}
	if l := built.Finish(); l.Len() > 0 {
		return l
	}
	return nil
}

// nodeWalker returns nil if the next node is a single element.
func nodeWalker(d *codec.Decoder, kind byte, built *Builder) codec.Walker {
	switch kind {
	case TypeList:
		return nil
	case typeQuicklist2:
		node := d.Number()
		if d.Check(node == NodeElement || node == NodeListpack, "unknown kind of list node"); node == NodeListpack {
			return func(data []byte, visit func([]byte)) bool {
				return codec.ListpackInRuns(data, visit, built.AddListpackRun)
			}
		}
		return nil
	}
	return codec.Ziplist
}
