package simd

func compressVector(flags, values, src []byte) int { return compressPortable(flags, values, src) }

// expandVector prefetches step bytes further for each ExpandUnit of dst.
func expandVector(dst, flags, values []byte, step int, keep uint64) {
	if level == NEON {
		expandNEON(dst, flags, values, step, keep, &spreads)
	} else {
		expandPortable(dst, flags, values, keep)
	}
}

//go:noescape
func expandNEON(dst, flags, values []byte, step int, keep uint64, table *[256]spread)

// A spread is what the kernel looks up for a byte of flags.
type spread struct {
	shuffle [8]byte // for each byte of the result, the index of its value, or one that gives zero
	used    uint64
}

var spreads = func() (table [256]spread) {
	for flag := range table {
		s := &table[flag]
		for bit := range s.shuffle {
			s.shuffle[bit] = 0xff
			if flag>>bit&1 == 1 {
				s.shuffle[bit] = byte(s.used)
				s.used++
			}
		}
	}
	return table
}()
