package simd

import "slices"

// MaxSort is the most values that Sort takes.
const MaxSort = 256

// Sort puts the first n values in increasing order. It may overwrite the others.
func Sort(values *[MaxSort]uint16, n int) {
	if !sortVector(values, n) {
		sortPortable(values[:n])
	}
}

// sortPortable is a radix sort, once there are enough values to pay for its tables.
func sortPortable(values []uint16) {
	if len(values) < 32 {
		slices.Sort(values)
		return
	}
	var buffer [MaxSort]uint16
	sortByByte(buffer[:len(values)], values, 0)
	sortByByte(values, buffer[:len(values)], 8)
}

// sortByByte copies src to dst in the order of the byte at shift, keeping ties in order.
func sortByByte(dst, src []uint16, shift uint) {
	var next [256]uint16
	for _, value := range src {
		next[byte(value>>shift)]++
	}
	start := uint16(0)
	for i, count := range next {
		next[i], start = start, start+count
	}
	for _, value := range src {
		place := &next[byte(value>>shift)]
		dst[*place] = value
		*place++
	}
}
