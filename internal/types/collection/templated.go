package collection

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// The forms of a hash whose fields are named by a template. Only a file has shared templates.
const (
	typeTemplatedListpack    = 29 // a template, and a listpack of an unused id and the values
	typeTemplatedListpackRef = 30 // a listpack of the template's id and the values
	typeTemplatedArray       = 31 // a template, and the values
	typeTemplatedArrayRef    = 32 // the template's id, and the values
)

// templated reads a hash of one of the four types above.
func (b *builder) templated(kind codec.Tag) {
	var t codec.Template
	switch kind {
	case typeTemplatedListpack, typeTemplatedArray:
		t = b.OwnTemplate()
	case typeTemplatedArrayRef:
		t = b.DefinedTemplate(b.Number())
	}
	if kind == typeTemplatedListpack || kind == typeTemplatedListpackRef {
		b.packedValues(t, kind == typeTemplatedListpackRef)
		return
	}
	for t.More() && b.OK() {
		b.putNext(&t, b.String(&b.Value))
	}
}

// packedValues reads a listpack of an id and values. If byID holds, the id's template replaces t.
func (b *builder) packedValues(t codec.Template, byID bool) {
	data, elements := b.PackedEntries(codec.Listpack, 1)
	if !b.Check(elements > 0, codec.BadPacked) {
		return
	}
	atID := true
	codec.Listpack(data, func(element []byte) {
		if atID {
			atID = false
			if id, isInteger := codec.ParseInt(element); b.Check(isInteger, codec.BadPacked) && byID {
				t = b.DefinedTemplate(uint64(id))
			}
			b.Check(elements-1 == t.Len(), "a hash has more or fewer values than its template has fields")
		} else if b.OK() {
			b.putNext(&t, element)
		}
	})
}

// putNext adds the template's next field.
func (b *builder) putNext(t *codec.Template, value []byte) {
	b.Field = append(b.Field[:0], t.Next()...) // put counts b.Field as the name's size
	b.put(Entry{Name: Text(b.Field), Value: value}, t.Len())
}
