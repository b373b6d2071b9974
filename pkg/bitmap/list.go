package bitmap

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A list is the offsets of a chunk's set bits, in increasing order.

// listStep divides the capacity of every list, so that one can be copied in
// whole vectors.
const listStep = 8

// newList returns an empty list with room for n offsets.
func newList(n int) []uint16 { return make([]uint16, 0, units(n, listStep)*listStep) }

// prefetchList starts loading all of a list. The processor would notice too late.
func prefetchList(list []uint16) {
	const perLine = 32
	var room [maxList / perLine]*byte
	lines := room[:min(units(len(list), perLine), len(room))]
	for i := range lines {
		lines[i] = (*byte)(unsafe.Pointer(&list[i*perLine]))
	}
	simd.PrefetchAll(lines)
}

// between returns the offsets of list that lie in [from, to).
func between(list []uint16, from, to int) []uint16 {
	return list[simd.Rank(list, from):simd.Rank(list, to)]
}

// findInList returns the first offset in [from, to) whose bit equals on, or -1.
func findInList(list []uint16, on bool, from, to int) int {
	list = between(list, from, to)
	if on {
		if len(list) == 0 {
			return -1
		}
		return int(list[0])
	}
	for ; len(list) > 0 && int(list[0]) == from; list = list[1:] {
		from++
	}
	if from == to {
		return -1
	}
	return from
}

// compact turns sorted offsets, in place, into the list of those that op keeps
// given how often each occurs.
func compact(op simd.BoolOp, offsets []uint16) []uint16 {
	n, previous := 0, -1
	switch op {
	case simd.Xor:
		for _, offset := range offsets {
			if int(offset) == previous {
				n, previous = n-1, -1
			} else {
				offsets[n] = offset
				n, previous = n+1, int(offset)
			}
		}
	case simd.ExactlyOne:
		wasNew := 0
		for _, offset := range offsets {
			isNew := oneIf(int(offset) != previous)
			offsets[n] = offset
			n += isNew - wasNew&^isNew // the first repeat takes it back
			previous, wasNew = int(offset), isNew
		}
	default:
		for _, offset := range offsets {
			offsets[n] = offset
			n += oneIf(int(offset) != previous)
			previous = int(offset)
		}
	}
	return offsets[:n]
}
