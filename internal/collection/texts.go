package collection

import "encoding/binary"

const varintMore = 0x80

func appendText(dst, text []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// span returns the bounds of the text whose length is at an offset.
func (p packed) span(at int) (start, end int) {
	length := int(p[at])
	for more, shift := length, 7; more >= varintMore; shift += 7 {
		at++
		more = int(p[at])
		length += (more - 1) << shift // the one takes back the previous byte's flag
	}
	return at + 1, at + 1 + length
}

func (p packed) text(at int) (text []byte, next int) {
	start, end := p.span(at)
	return p[start:end:end], end
}

// skipRest returns the offset of the next entry, given the end of a name.
func (p packed) skipRest(f form, at int) int {
	if f != members {
		_, at = p.span(at)
	}
	for more := f == timedFields; more; at++ {
		more = p[at] >= varintMore
	}
	return at
}

func (p packed) findText(name []byte) (at int, found bool) {
	f, last := p.form(), len(name)-1
	for at = headerLen; at < len(p); {
		start, end := p.span(at)
		// Names tend to share a prefix, so the last byte rules most of them out.
		if end-start == len(name) && (last < 0 || p[end-1] == name[last] && string(p[start:end]) == string(name)) {
			return at, true
		}
		at = p.skipRest(f, end)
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
			other, end := p.entry(to)
			if to != at && (other.Expiry == 0 || other.Expiry > behind) {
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
