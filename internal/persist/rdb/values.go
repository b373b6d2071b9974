package rdb

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
)

// plainForms and moduleForms index the forms that have decoders, by their tags.
var plainForms, moduleForms = indexForms()

func indexForms() (plain [256]*value.Form, modules map[codec.Tag]*value.Form) {
	modules = map[codec.Tag]*value.Form{}
	for _, t := range types.All {
		for i, form := range t.Forms {
			switch {
			case form.Decode == nil:
			case form.Tag.IsModule():
				modules[form.Tag] = &t.Forms[i]
			default:
				plain[form.Tag] = &t.Forms[i]
			}
		}
	}
	return plain, modules
}

// beginValue writes the type of a value, and returns its form. A short string has none.
func beginValue(e *codec.Encoder, o value.Object) *value.Form {
	if o == nil {
		e.Byte(str.TypeString)
		return nil
	}
	form := value.FormOf(o, e.Format)
	if form.Fallback != nil && form.Version > e.Format.Version {
		form = form.Fallback
	}
	if form.Tag.IsModule() {
		e.Byte(codec.TypeModule)
	} else {
		e.Byte(byte(form.Tag))
	}
	return form
}

// finishValue writes the rest of a value. In a file, the key comes before it.
func finishValue(e *codec.Encoder, form *value.Form, item *table.Item) {
	e.BeginValue()
	switch {
	case form == nil:
		e.String(item.Bytes)
	case form.Tag.IsModule():
		e.Number(uint64(form.Tag))
		form.Encode(e, item.Object)
		e.EndModule()
	default:
		form.Encode(e, item.Object)
	}
}

// decodeItem reads a value of the given type into item, and reports whether it holds anything.
func decodeItem(d *codec.Decoder, kind byte, item *table.Item) (found bool) {
	switch lacked := lackedType(kind, d.Version); {
	case lacked != "":
		d.Fail(codec.Unsupported("%s", lacked))
	case kind == str.TypeString: // a string alone may have no Object
		str.DecodeString(d, item)
		return true
	case kind == str.TypeRoaring:
		str.DecodeRoaring(d, item)
		return true
	default:
		if form := readForm(d, kind); form != nil {
			item.Object = form.Decode(d, form.Tag)
		}
		if kind == codec.TypeModule {
			d.EndModule()
		}
	}
	return item.Object != nil
}

// readForm reads the id of a module type, if one follows. It fails and returns nil for an unknown form.
func readForm(d *codec.Decoder, kind byte) *value.Form {
	if kind != codec.TypeModule {
		if plainForms[kind] == nil {
			d.Failf("unknown type %d", kind)
		}
		return plainForms[kind]
	}
	id := d.Number()
	form := moduleForms[codec.Tag(id)]
	if form == nil {
		name, version := codec.SplitModuleID(id)
		d.Fail(codec.Unsupported("module type %s, version %d", name, version))
	}
	return form
}
