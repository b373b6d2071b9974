package codec

import (
	"encoding/binary"
	"math"
)

// From Redis 8.10 on, hashes with the same fields may share a template, which holds the
// fields' names. A file defines each template before the hashes that refer to it:
//
//	opTemplate, id, count, names
//
// A payload has no such record, so there each hash starts with a template of its own.

// A hash's own template starts with one of these.
const (
	namesInListpack = 0
	namesCounted    = 1
)

// templateOverhead is about what a template costs besides its names.
const templateOverhead = 128

// A Template is the names of the fields of some hashes.
type Template struct {
	names []byte // each after its length as a uvarint
	count int
}

// Len returns the number of names that it began with.
func (t *Template) Len() int { return t.count }

// More reports whether a name remains.
func (t *Template) More() bool { return len(t.names) > 0 }

// Next removes the first name and returns it.
func (t *Template) Next() []byte {
	length, start := binary.Uvarint(t.names)
	name := t.names[start:][:length]
	t.names = t.names[start+len(name):]
	return name
}

func (d *Decoder) addName(t *Template, name []byte) {
	if before := len(t.names); d.Reserve(len(name)) {
		t.names = append(binary.AppendUvarint(t.names, uint64(len(name))), name...)
		t.count++
		d.beside += len(t.names) - before
	}
}

// template reads the names of the fields in the given form.
func (d *Decoder) template(form uint64) (t Template) {
	switch form {
	case namesInListpack:
		if data, _ := d.PackedEntries(Listpack, 1); d.OK() {
			Listpack(data, func(name []byte) { d.addName(&t, name) })
		}
	case namesCounted:
		for count := d.AtMost(d.Number(), math.MaxInt, "count"); t.count < count && d.OK(); {
			d.addName(&t, d.View(&d.Field))
		}
	default:
		d.Failf("unknown form %d of a hash template", form)
	}
	d.Check(t.count > 0, "a hash template has no fields")
	return t
}

// OwnTemplate reads a template that lasts only for the current value.
func (d *Decoder) OwnTemplate() Template { return d.template(d.Number()) }

// DefineTemplate reads a template that lasts until the end of the file.
func (d *Decoder) DefineTemplate() {
	d.BeginValue()
	id := d.Number()
	if _, taken := d.templates[id]; taken {
		d.Failf("hash template %d is defined twice", id)
	}
	if d.templates == nil {
		d.templates = map[uint64]Template{}
	}
	d.beside += templateOverhead
	d.templates[id] = d.template(namesCounted)
	d.sharedSize = d.beside
}

// DefinedTemplate returns a template that the file has defined.
func (d *Decoder) DefinedTemplate(id uint64) Template {
	t, found := d.templates[id]
	if !found {
		d.Failf("hash template %d is not defined", id)
	}
	return t
}
