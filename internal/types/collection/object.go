package collection

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Open returns a handle on o, if that is a collection.
func Open(o value.Object) (c Collection, ok bool) {
	switch o := o.(type) {
	case small:
		return Collection{packed: o.open()}, true
	case *large:
		return Collection{large: o}, true
	}
	return c, false
}

// Object returns what to keep of c after a change.
func (c *Collection) Object() value.Object {
	if c.large != nil {
		return c.large
	}
	return small{&c.packed[0]}
}

// Prefetch starts loading what a lookup of name in o, an object of any type, reads first.
func Prefetch(o value.Object, name []byte) {
	const cachedSize = 256 << 10
	switch o := o.(type) {
	case small:
		simd.Prefetch(o.header)
	case *large:
		if o.Size() > cachedSize {
			which, key := locate(Text(name), new(Digits))
			o.tables[which].PrefetchSlot(table.Hash(key))
		}
	}
}

// A small is a packed collection in one word, which an interface holds at no cost.
type small struct{ header *byte }

func (s small) open() packed {
	length := packed(unsafe.Slice(s.header, headerLen)).length()
	if length == headerLen {
		return empty[*s.header]
	}
	return unsafe.Slice(s.header, capacity(length))[:length]
}

func (s small) Size() int         { return cap(s.open()) }
func (s small) Release()          {}
func (s small) Type() *value.Type { return form(*s.header).kind().Type() }

func (s small) Clone() value.Object {
	p := s.open()
	return small{&append(make(packed, 0, cap(p)), p...)[0]}
}

func (l *large) Type() *value.Type { return l.kind.Type() }

func (l *large) Size() int {
	return int(unsafe.Sizeof(*l)) + l.tables[texts].Size() + l.tables[ids].Size()
}

func (l *large) Clone() value.Object {
	return &large{tables: [2]table.Table{l.tables[texts].Clone(), l.tables[ids].Clone()}, kind: l.kind}
}

func (l *large) Release() {
	l.tables[texts].Clear()
	l.tables[ids].Clear()
}
