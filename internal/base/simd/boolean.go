package simd

import (
	"encoding/binary"
	"math/bits"
)

// A BoolOp says which bits of several byte strings Boolean keeps.
type BoolOp int

// The operators.
const (
	And        BoolOp = iota // set in all
	Or                       // set in any
	Xor                      // set in an odd number
	AndNot                   // set in the first and in no other
	ExactlyOne               // set in one and no more
)

// sourcesPerPass is how many streams are read side by side: enough to keep
// memory busy, and few enough for the processor's prefetcher to follow.
const sourcesPerPass = 8

// stripBytes is the unit of length that the bit kernels work in. They take one
// whole strip or more.
const stripBytes = 256

// wholeStrips returns how many of n bytes the vector code will take.
func wholeStrips(n int) int {
	if level == Portable {
		return 0
	}
	return n &^ (stripBytes - 1)
}

// Boolean fills dst with op applied to first and rest, and returns the number of
// set bits in it. Every source must be at least as long as dst. Only first may
// overlap dst, and then exactly.
func Boolean(op BoolOp, dst, first []byte, rest ...[]byte) int {
	// The assembly checks no bounds.
	short := len(first) < len(dst)
	for _, source := range rest {
		short = short || len(source) < len(dst)
	}
	if short {
		panic("simd: a source is shorter than the destination")
	}
	// ExactlyOne has more state than dst can carry from one pass to the next.
	for op != ExactlyOne && len(rest) > sourcesPerPass {
		if booleanPass(op, dst, first, rest[:sourcesPerPass]) == 0 && (op == And || op == AndNot) {
			return 0
		}
		first, rest = dst, rest[sourcesPerPass:]
	}
	return booleanPass(op, dst, first, rest)
}

// Join applies op to the first len(source) bytes of dst and to source, in place. It counts
// nothing, so it is quicker than Boolean for a short string.
func Join(op BoolOp, dst, source []byte) {
	dst = dst[:len(source)]
	at := wholeStrips(len(source))
	if at > 0 {
		booleanStrips(op, dst[:at], dst, [][]byte{source})
	}
	for le := binary.LittleEndian; at+8 <= len(source); at += 8 {
		le.PutUint64(dst[at:at+8], op.apply(le.Uint64(dst[at:at+8]), le.Uint64(source[at:at+8])))
	}
	for ; at < len(source); at++ {
		dst[at] = byte(op.apply(uint64(dst[at]), uint64(source[at])))
	}
}

// apply joins two words, for which ExactlyOne is Xor.
func (op BoolOp) apply(a, b uint64) uint64 {
	switch op {
	case And:
		return a & b
	case Or:
		return a | b
	case AndNot:
		return a &^ b
	default:
		return a ^ b
	}
}

func booleanPass(op BoolOp, dst, first []byte, rest [][]byte) (count int) {
	done := wholeStrips(len(dst))
	if done > 0 {
		count = booleanStrips(op, dst[:done], first, rest)
	}
	return count + booleanPortable(op, dst, first, rest, done)
}

// booleanPortable is the twin of booleanStrips, for the bytes of dst from at on.
func booleanPortable(op BoolOp, dst, first []byte, rest [][]byte, at int) (count int) {
	for ; at < len(dst); at += 8 {
		end := min(at+8, len(dst))
		word, again := loadWord(first[at:end]), uint64(0)
		for _, source := range rest {
			next := loadWord(source[at:end])
			if op == ExactlyOne {
				again |= word & next
			}
			word = op.apply(word, next)
		}
		word &^= again
		storeWord(dst[at:end], word)
		count += bits.OnesCount64(word)
	}
	return count
}

// loadWord reads up to eight bytes.
func loadWord(p []byte) (word uint64) {
	if len(p) == 8 {
		return binary.LittleEndian.Uint64(p)
	}
	for i, b := range p {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// storeWord writes up to eight bytes.
func storeWord(p []byte, word uint64) {
	if len(p) == 8 {
		binary.LittleEndian.PutUint64(p, word)
		return
	}
	for i := range p {
		p[i] = byte(word >> (8 * i))
	}
}
