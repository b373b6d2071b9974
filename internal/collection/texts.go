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

// insert adds an entry with a new name: at the end if it has no expiry, and otherwise
// after those that expire by the given time.
func (p *packed) insert(e Entry, after int64) {
	at := len(*p)
	if e.Expiry != 0 {
		if p.form() != timedFields {
			*p = p.in(timedFields)
		}
		for at = headerLen; at < len(*p); {
			other, next := p.entry(at)
			if other.Expiry == 0 || other.Expiry > after {
				break
			}
			at = next
		}
	}
	p.write(at, at, e)
}
