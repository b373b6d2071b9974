package simd

import (
	"encoding/binary"
	"math/bits"
)

// AppendOffsets appends the offsets of the set bits of p, counted from base. The first bit of a
// byte is its highest. It is quickest for a sparse p, and a list that has room.
func AppendOffsets(list []uint16, p []byte, base int) []uint16 {
	read, written := offsetsVector(list[len(list):cap(list)], p, base)
	return appendOffsetsPortable(list[:len(list)+written], p[read:], base+8*read)
}

func appendOffsetsPortable(list []uint16, p []byte, base int) []uint16 {
	const stretch = 64 * 8
	for ; len(p) > 0; p, base = p[min(stretch, len(p)):], base+8*stretch {
		for words := busyWords(p[:min(stretch, len(p))]); words != 0; words &= words - 1 {
			at := 8 * bits.TrailingZeros64(words)
			for word := bits.ReverseBytes64(loadWord(p[at:min(at+8, len(p))])); word != 0; {
				bit := bits.LeadingZeros64(word)
				list = append(list, uint16(base+8*at+bit))
				word &^= 1 << 63 >> (bit & 63)
			}
		}
	}
	return list
}

// busyWords has a bit for each of up to 64 words that may have any. It spares a sparse
// string a branch for each word, which would often be mispredicted.
func busyWords(p []byte) (words uint64) {
	words = uint64(min(len(p)%8, 1))
	for at := len(p)&^7 - 8; at >= 0; at -= 8 {
		word := binary.LittleEndian.Uint64(p[at : at+8])
		words = 2*words + (word|-word)>>63
	}
	return words
}
