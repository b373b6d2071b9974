package ids

import (
	"encoding/binary"
	"hash/maphash"
)

var (
	le   = binary.LittleEndian
	seed = maphash.MakeSeed()
)

// A kind says how an id is stored: in which column, and perhaps as a variant.
type kind uint8

const (
	text   kind = 0
	uuid   kind = 1 << 0
	number kind = 1 << 1
	// A variant is a UUID with capital letters, or a negative number. Its bytes are never all
	// zero, so that is how a forgotten id is marked. Text is a variant only once it is forgotten.
	variant kind = 1 << 2

	kindBits = 3
)

func (k kind) column() kind { return k &^ variant }

// The stored lengths.
const (
	uuidLen   = 16
	numberLen = 8
)

// A key is an id in the form in which it is hashed, compared and stored.
type key struct {
	kind   kind
	text   []byte
	packed packed
}

// packed is a UUID, or a number's magnitude and zero.
type packed struct{ first, second uint64 }

func keyOf(id []byte) key {
	p, kind := pack(id)
	return key{kind, id, p}
}

func (k *key) hash() uint64 {
	if k.kind == text {
		return maphash.Bytes(seed, k.text)
	}
	return maphash.Comparable(seed, k.packed)
}
