package ids

import "slices"

// pageLen is one of the Go allocator's sizes.
const pageLen = 16 << 10

// A tape is bytes that are only ever appended to. Its full pages never change, so
// clones share them for good.
type tape struct {
	full []*[pageLen]byte
	last []byte
}

func (t *tape) len() int { return len(t.full)*pageLen + len(t.last) }

// size allows for a directory that append has just doubled.
func (t *tape) size() int { return len(t.full)*(pageLen+2*pointerSize) + cap(t.last) }

// from returns the bytes from a position to the end of their page.
func (t *tape) from(position int) []byte {
	if page := position / pageLen; page < len(t.full) {
		return t.full[page][position%pageLen:]
	}
	return t.last[position%pageLen:]
}

// append adds p. When it has to allocate, it takes about spare bytes more than it needs.
func (t *tape) append(p []byte, spare int) {
	for len(p) > 0 {
		n := min(len(p), pageLen-len(t.last))
		if need := len(t.last) + n; need > cap(t.last) {
			t.last = append(slices.Grow([]byte(nil), min(need+spare, pageLen)), t.last...)
		}
		t.last, p = append(t.last, p[:n]...), p[n:]
		if len(t.last) == pageLen {
			t.full, t.last = append(t.full, (*[pageLen]byte)(t.last)), nil
		}
	}
}

func (t *tape) clone() tape {
	return tape{full: slices.Clip(t.full), last: append(make([]byte, 0, cap(t.last)), t.last...)}
}
