package codec

import (
	"math"
	"strings"
)

// A Tag says in what form a value is held. It is the type that precedes the value, or for
// TypeModule the id that follows that.
type Tag uint64

// IsModule reports whether t is the id of a module type.
func (t Tag) IsModule() bool { return t > math.MaxUint8 }

// TypeModule is the type of every module's value.
const TypeModule = 7

// A module's value is the id of its type and then fields, each behind one of these opcodes.
const (
	fieldEnd = iota
	fieldSigned
	fieldUnsigned
	fieldFloat
	fieldDouble
	fieldString
)

// An id is nine characters of six bits, and a version.
const (
	idAlphabet  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	versionBits = 10
)

// ModuleTag returns the id of a version of a module type.
func ModuleTag(name string, version Tag) (id Tag) {
	for _, c := range name {
		id = id<<6 | Tag(strings.IndexRune(idAlphabet, c))
	}
	return id<<versionBits | version
}

// SplitModuleID returns the name and version in an id.
func SplitModuleID(id uint64) (name string, version uint64) {
	var letters [9]byte
	for i := range letters {
		letters[i] = idAlphabet[id<<(6*i)>>58]
	}
	return string(letters[:]), id % (1 << versionBits)
}

// Unsigned writes fields of a module value.
func (e *Encoder) Unsigned(fields ...uint64) {
	for _, n := range fields {
		e.Byte(fieldUnsigned)
		e.Number(n)
	}
}

// Double writes a field of a module value.
func (e *Encoder) Double(x float64) {
	e.Byte(fieldDouble)
	e.Uint64(math.Float64bits(x))
}

// StringField starts a field of a module value. A string must follow.
func (e *Encoder) StringField() { e.Byte(fieldString) }

// EndModule ends a module value.
func (e *Encoder) EndModule() { e.Byte(fieldEnd) }

// StringField reads a field of a module value, of at most so many bytes, into room.
func (d *Decoder) StringField(most int, room *[]byte) []byte {
	d.expect(fieldString)
	return d.Gather(d.StringHeader(most), room)
}

// EndModule reads the end of a module value.
func (d *Decoder) EndModule() { d.expect(fieldEnd) }

func (d *Decoder) expect(opcode uint64) {
	d.Check(d.Number() == opcode, "unexpected field in a module value")
}

// Unsigned reads a field of a module value.
func (d *Decoder) Unsigned() uint64 {
	d.expect(fieldUnsigned)
	return d.Number()
}

// Narrow reads an unsigned field that must fit in T.
func Narrow[T uint8 | uint16 | uint32](d *Decoder) T {
	return T(d.AtMost(d.Unsigned(), int(^T(0)), "module field"))
}

// Double reads a field of a module value.
func (d *Decoder) Double() float64 {
	d.expect(fieldDouble)
	return math.Float64frombits(d.Uint64())
}

// SkipModuleFields reads up to the end of a module value.
func (d *Decoder) SkipModuleFields() {
	for {
		switch opcode := d.Number(); opcode {
		case fieldEnd: // also after an error
			return
		case fieldSigned, fieldUnsigned:
			d.Number()
		case fieldFloat:
			d.Take(4)
		case fieldDouble:
			d.Take(8)
		case fieldString:
			d.skipString()
		default:
			d.Failf("unknown module opcode %d", opcode)
		}
	}
}
