package collection

import "encoding/binary"

const (
	varintMore = 0x80
	expiryLen  = 8
)

func (p packed) varint(at int) (n, next int) {
	n = int(p[at])
	for more, shift := n, uint(7); more >= varintMore; shift += 7 {
		at++
		more = int(p[at])
		n += (more - 1) << shift // the one takes back the previous byte's flag
	}
	return n, at + 1
}

// bounds returns where the entry at an offset has its name, where that ends, and
// where the entry does. Both lengths come first, so that a walk waits for one load an entry.
func (p packed) bounds(f form, at int) (name, rest, next int) {
	nameLen, at := p.varint(at)
	restLen := 0
	if f != members {
		restLen, at = p.varint(at)
	}
	return at, at + nameLen, at + nameLen + restLen
}

// expiry reads what follows a name in timedFields, and returns where the value starts.
func (p packed) expiry(rest int) (expiry int64, value int) {
	if p[rest] == 0 {
		return 0, rest + 1
	}
	return int64(le.Uint64(p[rest+1:])), rest + 1 + expiryLen
}

func (f form) appendText(dst []byte, e Entry) []byte {
	name, expiry := e.Name.Bytes(new(Digits)), make([]byte, 0, 1+expiryLen)
	if e.Expiry != 0 {
		expiry = le.AppendUint64(append(expiry, 1), uint64(e.Expiry))
	} else if f == timedFields {
		expiry = append(expiry, 0)
	}
	dst = binary.AppendUvarint(dst, uint64(len(name)))
	if f != members {
		dst = binary.AppendUvarint(dst, uint64(len(expiry)+len(e.Value)))
	}
	return append(append(append(dst, name...), expiry...), e.Value...)
}

func (p packed) findText(name []byte) (at int, found bool) {
	hasRest, last := p.form() != members, len(name)-1
	for at = headerLen; at < len(p); {
		nameLen, start := p.varint(at) // as in bounds, which is too large to be inlined
		restLen := 0
		if hasRest {
			restLen, start = p.varint(start)
		}
		// Names tend to share a prefix, so the last byte rules most of them out.
		if nameLen == len(name) && (last < 0 || p[start+last] == name[last] && string(p[start:][:nameLen]) == string(name)) {
			return at, true
		}
		at = start + nameLen + restLen
	}
	return at, false
}

// place moves the field at an offset to the end if it has no expiry, and otherwise
// behind those that expire by the given time.
func (p packed) place(at int, behind int64) {
	e, next := p.entry(at)
	to := len(p)
	if e.Expiry != 0 {
		for to = headerLen; to < len(p); {
			_, rest, end := p.bounds(timedFields, to)
			if other, _ := p.expiry(rest); to != at && (other == 0 || other > behind) {
				break
			}
			to = end
		}
	}
	moved := append(make([]byte, 0, usualEntry), p[at:next]...)
	if to > at {
		to = at + copy(p[at:], p[next:to])
	} else {
		copy(p[to+len(moved):], p[to:at])
	}
	copy(p[to:], moved)
}

// allow makes sure that the form can hold an expiry.
func (p *packed) allow(expiry int64) {
	if expiry != 0 && p.form() == fields {
		*p = p.in(timedFields)
	}
}
