package collection

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A packed collection is a header and its entries. Its capacity follows from its
// length, so a pointer to the header is all that the keyspace needs to keep.
//
//	form     length    count     entries
//	1 byte   3 bytes   2 bytes   as the form says
type packed []byte

const (
	headerLen        = 6
	usualEntry       = 160 // the bytes of the longest, under Redis's default limits
	maxPackedEntries = math.MaxUint16
	// maxPackedBytes leaves the length's 24 bits room for an expiry on every entry.
	maxPackedBytes = 1 << 23
)

// A form is a layout of entries. Lengths are varints. An expiry is a zero byte, or
// a one and a time.
type form uint8

const (
	fields      form = iota // name's length, rest's length, name, value
	timedFields             // name's length, rest's length, name, expiry, value
	members                 // name's length, name
	ints16
	ints32
	ints64
)

func (f form) integers() bool { return f >= ints16 }

func (f form) kind() Kind {
	if f < members {
		return Hash
	}
	return Set
}

var le = binary.LittleEndian

// empty is shared: no length has so small a capacity, so the first change copies.
var empty = func() (all [ints64 + 1]packed) {
	for f := range all {
		all[f] = packed{byte(f), headerLen, 0, 0, 0, 0}
	}
	return all
}()

func (p packed) form() form  { return form(p[0]) }
func (p packed) length() int { return int(le.Uint32(p) >> 8) }
func (p packed) count() int  { return int(le.Uint16(p[4:])) }

func (p packed) addToCount(n int) { le.PutUint16(p[4:], uint16(p.count()+n)) }

// capacity rounds length up to one of four sizes for each doubling, as allocators do.
func capacity(length int) int {
	step := max(16, 1<<bits.Len(uint(length-1))/8)
	if 16 < length && length <= 32 {
		step = 8
	}
	return (length + step - 1) &^ (step - 1)
}

// splice replaces the bytes from at up to end by n others, which it returns.
func (p *packed) splice(at, end, n int) []byte {
	old := *p
	if n == end-at {
		return old[at:end]
	}
	length, next := len(old)+n-(end-at), old
	if size := capacity(length); size != cap(old) {
		next = make(packed, at, size)
		copy(next, old)
	}
	next = next[:length]
	copy(next[at+n:], old[end:])
	le.PutUint32(next, uint32(length)<<8|uint32(old.form()))
	*p = next
	return next[at : at+n]
}

// find returns the offset of an entry. For a missing integer, that is where it belongs.
func (p packed) find(name Name) (at int, found bool) {
	if !p.form().integers() {
		return p.findText(name.Bytes(new(Digits)))
	}
	if n, ok := name.integer(); ok {
		return p.findInteger(n)
	}
	return 0, false
}

// entry returns the entry at an offset, and the offset of the next.
func (p packed) entry(at int) (e Entry, next int) {
	f := p.form()
	if f.integers() {
		return Entry{Name: integerName(p.integer(at, f.width()))}, at + f.width()
	}
	name, value, next := p.bounds(f, at)
	e.Name.text = p[name:value:value]
	if f == timedFields {
		e.Expiry, value = p.expiry(value)
	}
	e.Value = p[value:next:next]
	return e, next
}

func (p packed) all(yield func(Entry) bool) {
	if p.form().kind() == Set {
		p.names(func(name Name) bool { return yield(Entry{Name: name}) })
		return
	}
	for at, more := headerLen, true; more && at < len(p); {
		var e Entry
		e, at = p.entry(at)
		more = yield(e)
	}
}

func (p packed) names(yield func(Name) bool) {
	f, more := p.form(), true
	if width := f.width(); f.integers() {
		for at := headerLen; more && at < len(p); at += width {
			more = yield(integerName(p.integer(at, width)))
		}
		return
	}
	for at := headerLen; more && at < len(p); {
		name, rest, next := p.bounds(f, at)
		more, at = yield(Text(p[name:rest:rest])), next
	}
}

// skip returns the offset of the nth entry after the one at an offset.
func (p packed) skip(at, n int) int {
	f := p.form()
	if f.integers() {
		return at + n*f.width()
	}
	for range n {
		nameLen, start := p.varint(at) // as in findText
		restLen := 0
		if f != members {
			restLen, start = p.varint(start)
		}
		at = start + nameLen + restLen
	}
	return at
}

func (p *packed) remove(at int) {
	p.splice(at, p.skip(at, 1), 0)
	p.addToCount(-1)
}

// in returns a copy in a form that can hold the same entries.
func (p packed) in(f form) packed {
	converted := empty[f]
	for e := range p.all {
		converted.write(len(converted), len(converted), e)
	}
	return converted
}

// write replaces the entry from at up to end by e, or adds e if those are equal.
func (p *packed) write(at, end int, e Entry) {
	encoded := p.form().append(make([]byte, 0, usualEntry), e)
	copy(p.splice(at, end, len(encoded)), encoded)
	if at == end {
		p.addToCount(1)
	}
}

func (f form) append(dst []byte, e Entry) []byte {
	if f.integers() {
		n, _ := e.Name.integer()
		return le.AppendUint64(dst, uint64(n))[:len(dst)+f.width()]
	}
	return f.appendText(dst, e)
}
