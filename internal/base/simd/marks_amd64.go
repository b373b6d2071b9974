package simd

func packVector(dst *[len(Marks{}) / 8]byte, m *Marks) (packed bool) {
	if level == Portable {
		return false
	}
	packAVX2(dst, m)
	return true
}

//go:noescape
func packAVX2(dst *[8192]byte, m *Marks)
