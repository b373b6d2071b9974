package simd

// Rank returns how many of the values, which are in order, are below limit.
func Rank(values []uint16, limit int) int {
	if uint(len(values)-1) < MaxSort && uint(limit) < 1<<16 {
		if below, ok := rankVector(values, uint16(limit)); ok {
			return below
		}
	}
	return rankPortable(values, limit)
}

// rankPortable, unlike slices.BinarySearch, has no branch to mispredict.
func rankPortable(values []uint16, limit int) (below int) {
	for n := len(values); n > 0; n /= 2 {
		below += (n + 1) / 2 & ((int(values[below+(n-1)/2]) - limit) >> 63)
	}
	return below
}
