package collection

// width returns the bytes that each integer takes.
func (f form) width() int { return 2 << (f - ints16) }

func formOf(n int64) form {
	switch n {
	case int64(int16(n)):
		return ints16
	case int64(int32(n)):
		return ints32
	}
	return ints64
}

func (p packed) integer(at int) int64 {
	switch p.form() {
	case ints16:
		return int64(int16(le.Uint16(p[at:])))
	case ints32:
		return int64(int32(le.Uint32(p[at:])))
	}
	return int64(le.Uint64(p[at:]))
}

func (p packed) findInteger(n int64) (at int, found bool) {
	at, width := headerLen, p.form().width()
	for left := p.count(); left > 0; {
		half := left / 2
		if middle := at + half*width; p.integer(middle) < n {
			at, left = middle+width, left-half-1
		} else {
			left = half
		}
	}
	return at, at < len(p) && p.integer(at) == n
}

// insertInteger adds n at the offset that findInteger gave.
func (p *packed) insertInteger(at int, n int64) {
	if f := formOf(n); f > p.form() {
		*p = p.in(f)
		at, _ = p.findInteger(n)
	}
	p.write(at, at, Entry{Name: integerName(n)})
}

// longestInteger returns the most characters that a member takes.
func (p packed) longestInteger() int {
	if p.count() == 0 {
		return 0
	}
	least, greatest := p.integer(headerLen), p.integer(len(p)-p.form().width())
	return max(integerName(least).len(), integerName(greatest).len())
}
