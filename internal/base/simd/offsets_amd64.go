package simd

// offsetsVector takes whole vectors of p, and stops before one whose offsets do not fit in dst.
func offsetsVector(dst []uint16, p []byte, base int) (read, written int) {
	const vectorBytes = 64
	if level != AVX512 || len(p) < vectorBytes {
		return 0, 0
	}
	return offsetsAVX512(dst, p[:len(p)&^(vectorBytes-1)], base, &offsetLanes)
}

// lanes are constant vectors. Four bytes at a time are spread over 32 words, one for each bit.
type lanes struct {
	places    [64]byte   // of the bytes in a vector
	byteOf    [32]uint16 // which of the four a word looks at
	bitOf     [32]uint16 // and which bit of it
	bitMaskOf [32]uint16
}

var offsetLanes = func() (l lanes) {
	for i := range l.places {
		l.places[i] = byte(i)
	}
	for i := range uint16(len(l.byteOf)) {
		l.byteOf[i], l.bitOf[i], l.bitMaskOf[i] = i/8, i%8, 0x80>>(i%8)
	}
	return l
}()

//go:noescape
func offsetsAVX512(dst []uint16, p []byte, base int, l *lanes) (read, written int)
