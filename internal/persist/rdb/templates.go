package rdb

import (
	"encoding/binary"
	"math"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// From Redis 8.10 on, hashes with the same fields may share a template, which holds the
// fields' names. A file defines each template before the hashes that refer to it:
//
//	opTemplate, id, count, names
//
// A payload has no such record, so there each hash starts with a template of its own.
const (
	typeTemplatedListpack    = 29 // a template, and a listpack of an unused id and the values
	typeTemplatedListpackRef = 30 // a listpack of the template's id and the values
	typeTemplatedArray       = 31 // a template, and the values
	typeTemplatedArrayRef    = 32 // the template's id, and the values
)

// A hash's own template starts with one of these.
const (
	namesInListpack = 0
	namesCounted    = 1
)

// templateOverhead is about what a template costs besides its names.
const templateOverhead = 128

type template struct {
	names []byte // each after its length as a uvarint
	count int
}

// next removes the first name and returns it.
func (t *template) next() []byte {
	length, start := binary.Uvarint(t.names)
	name := t.names[start:][:length]
	t.names = t.names[start+len(name):]
	return name
}

func (d *decoder) addName(t *template, name []byte) {
	if before := len(t.names); d.admit(len(name)) {
		t.names = append(binary.AppendUvarint(t.names, uint64(len(name))), name...)
		t.count++
		d.templateSize += len(t.names) - before
	}
}

// template reads the names of the fields in the given form.
func (d *decoder) template(form uint64) (t template) {
	switch form {
	case namesInListpack:
		if data, _ := d.packedEntries(listpack, 1); d.ok() {
			listpack(data, func(name []byte) { d.addName(&t, name) })
		}
	case namesCounted:
		for count := d.atMost(d.number(), math.MaxInt, "count"); t.count < count && d.ok(); {
			d.addName(&t, d.view(&d.field))
		}
	default:
		d.failf("unknown form %d of a hash template", form)
	}
	d.check(t.count > 0, "a hash template has no fields")
	return t
}

func (d *decoder) defineTemplate() {
	d.beginValue()
	id := d.number()
	if _, taken := d.templates[id]; taken {
		d.failf("hash template %d is defined twice", id)
	}
	if d.templates == nil {
		d.templates = map[uint64]template{}
	}
	d.templateSize += templateOverhead
	d.templates[id] = d.template(namesCounted)
}

func (d *decoder) definedTemplate(id uint64) template {
	t, found := d.templates[id]
	if !found {
		d.failf("hash template %d is not defined", id)
	}
	return t
}

// templated reads a hash of one of the four types above.
func (b *builder) templated(kind byte) {
	defer func(shared int) { b.templateSize = shared }(b.templateSize) // its own template ends with it
	var t template
	switch kind {
	case typeTemplatedListpack, typeTemplatedArray:
		t = b.template(b.number())
	case typeTemplatedArrayRef:
		t = b.definedTemplate(b.number())
	}
	if kind == typeTemplatedListpack || kind == typeTemplatedListpackRef {
		b.packedValues(t, kind == typeTemplatedListpackRef)
		return
	}
	for len(t.names) > 0 && b.ok() {
		b.putNext(&t, b.string(&b.value))
	}
}

// packedValues reads a listpack of an id and values. If byID holds, the id's template replaces t.
func (b *builder) packedValues(t template, byID bool) {
	data, elements := b.packedEntries(listpack, 1)
	if !b.check(elements > 0, badPacked) {
		return
	}
	atID := true
	listpack(data, func(element []byte) {
		if atID {
			atID = false
			if id, isInteger := resp.ParseInt(element); b.check(isInteger, badPacked) && byID {
				t = b.definedTemplate(uint64(id))
			}
			b.check(elements-1 == t.count, "a hash has more or fewer values than its template has fields")
		} else if b.ok() {
			b.putNext(&t, element)
		}
	})
}

// putNext adds the template's next field.
func (b *builder) putNext(t *template, value []byte) {
	b.field = append(b.field[:0], t.next()...) // put counts b.field as the name's size
	b.put(collection.Entry{Name: collection.Text(b.field), Value: value}, t.count)
}
