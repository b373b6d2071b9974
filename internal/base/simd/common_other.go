//go:build !amd64

package simd

import "slices"

// countCommonStrips throws away what the boolean kernel stores.
func countCommonStrips(a, b []byte) (count int) {
	var both [4 * stripBytes]byte
	for part := range slices.Chunk(a, len(both)) {
		count += booleanStrips(And, both[:len(part)], part, [][]byte{b})
		b = b[len(part):]
	}
	return count
}
