package collection

// width returns the bytes that each integer takes.
func (f form) width() int { return 2 << ((f - ints16) % 4) }

func formOf(n int64) form {
	switch n {
	case int64(int16(n)):
		return ints16
	case int64(int32(n)):
		return ints32
	}
	return ints64
}

// integer reads the eight bytes that end with the integer, which the header allows
// for, so that one load serves every width.
func (p packed) integer(at, width int) int64 {
	return int64(le.Uint64(p[at+width-8:])) >> (uint(64-8*width) % 64)
}

func (p packed) findInteger(n int64) (at int, found bool) {
	at, width := headerLen, p.form().width()
	if len(p) == at || p.integer(len(p)-width, width) < n { // ids tend to come in order
		return len(p), false
	}
	for left := p.count(); left > 0; left /= 2 {
		// Arithmetic in place of a branch, which would be mispredicted half the time.
		less := 0
		if p.integer(at+left/2*width, width) < n {
			less = 1
		}
		at += (left - left/2) * width & -less
	}
	return at, p.integer(at, width) == n
}

// insertInteger adds n at the offset that findInteger gave.
func (p *packed) insertInteger(at int, n int64) {
	if f := formOf(n); f > p.form() {
		*p = p.in(f)
		at, _ = p.findInteger(n)
	}
	var encoded [8]byte
	le.PutUint64(encoded[:], uint64(n))
	copy(p.splice(at, at, p.form().width()), encoded[:])
	p.addToCount(1)
}

// longestInteger returns the most characters that a member takes.
func (p packed) longestInteger() int {
	if p.count() == 0 {
		return 0
	}
	width := p.form().width()
	least, greatest := p.integer(headerLen, width), p.integer(len(p)-width, width)
	return max(integerName(least).len(), integerName(greatest).len())
}

// The parts of two sets that a merge can keep.
const (
	onlyFirst = 1 << iota
	both
	onlySecond
)

// merge returns parts of two sets of integers, which together fit in a packed one.
func merge(a, b packed, parts int) packed {
	f := max(a.form(), b.form())
	kept, width := make([]byte, 0, 4<<10), f.width()
	widthA, widthB := a.form().width(), b.form().width()
	for i, j := headerLen, headerLen; i < len(a) || j < len(b); {
		var x, y int64
		if i < len(a) {
			x = a.integer(i, widthA)
		}
		if j < len(b) {
			y = b.integer(j, widthB)
		}
		part := both
		switch {
		case j == len(b) || i < len(a) && x < y:
			part, i = onlyFirst, i+widthA
		case i == len(a) || y < x:
			part, j, x = onlySecond, j+widthB, y
		default:
			i, j = i+widthA, j+widthB
		}
		if part&parts != 0 {
			kept = le.AppendUint64(kept, uint64(x))[:len(kept)+width]
		}
	}
	merged := empty[f]
	if len(kept) > 0 {
		copy(merged.splice(headerLen, headerLen, len(kept)), kept)
		merged.addToCount(len(kept) / width)
	}
	return merged
}
