package rdb

import (
	"math"
	"strings"

	"github.com/bitloom/bitloom/internal/types/value"
)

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

var (
	bloomID   = moduleID("MBbloom--", 4)
	cuckooID  = moduleID("MBbloomCF", 4)
	compactID = moduleID("BLbitmap-", 1)
)

func moduleID(name string, version uint64) (id uint64) {
	for _, c := range name {
		id = id<<6 | uint64(strings.IndexRune(idAlphabet, c))
	}
	return id<<versionBits | version
}

func splitModuleID(id uint64) (name string, version uint64) {
	var letters [9]byte
	for i := range letters {
		letters[i] = idAlphabet[id<<(6*i)>>58]
	}
	return string(letters[:]), id % (1 << versionBits)
}

func (e *encoder) unsigned(fields ...uint64) {
	for _, n := range fields {
		e.byte(fieldUnsigned)
		e.number(n)
	}
}

func (e *encoder) double(x float64) {
	e.byte(fieldDouble)
	e.uint64(math.Float64bits(x))
}

func (d *decoder) module() (object value.Object) {
	switch id := d.number(); id {
	case bloomID:
		object = d.bloom()
	case cuckooID:
		object = d.cuckoo()
	case countMinID, sizedCountMinID:
		object = d.countMin(id)
	case topKID:
		object = d.topK()
	case dictID:
		object = d.dict()
	case compactID:
		object = d.compactBitmap()
	default:
		name, version := splitModuleID(id)
		d.fail(unsupported("module type %s, version %d", name, version))
	}
	d.expect(fieldEnd)
	return object
}

func (d *decoder) expect(opcode uint64) {
	d.check(d.number() == opcode, "unexpected field in a module value")
}

func (d *decoder) unsigned() uint64 {
	d.expect(fieldUnsigned)
	return d.number()
}

// narrow reads an unsigned field that must fit in T.
func narrow[T uint8 | uint16 | uint32](d *decoder) T {
	return T(d.atMost(d.unsigned(), int(^T(0)), "module field"))
}

func (d *decoder) double() float64 {
	d.expect(fieldDouble)
	return math.Float64frombits(d.uint64())
}

func (d *decoder) skipModuleFields() {
	for {
		switch opcode := d.number(); opcode {
		case fieldEnd: // also after an error
			return
		case fieldSigned, fieldUnsigned:
			d.number()
		case fieldFloat:
			d.take(4)
		case fieldDouble:
			d.take(8)
		case fieldString:
			d.skipString()
		default:
			d.failf("unknown module opcode %d", opcode)
		}
	}
}
