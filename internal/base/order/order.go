// Package order sorts items that are slow to compare and to move.
//
// It sorts a word for each item instead, made of an abbreviation and the item's position,
// by the word's bits. Only items that their abbreviations leave tied are compared, and each
// item moves once.
package order

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/bitloom/bitloom/internal/base/scratch"
)

// BytesPerItem is the memory that Sort takes.
const BytesPerItem = 16

// few words are sorted by insertion.
const few = 24

var wordPool scratch.Slices[uint64]

// Sort puts items in the order of compare. The numbers that abbreviate returns must be in
// that order too, but may have more ties.
func Sort[T any](items []T, abbreviate func(*T) uint64, compare func(a, b *T) int) {
	n, room := len(items), make([]uint64, 0, 2*few)
	if n > few {
		loan := wordPool.Borrow(2 * n)
		defer loan.Return()
		room = loan.Items
	}
	words, position := room[:n], uint64(1)<<bits.Len(uint(n))-1
	for i := range items {
		words[i] = abbreviate(&items[i])&^position | uint64(i)
	}
	sortWords(words, room[n:2*n])
	for start, end := 0, 1; end <= n; end++ {
		if end < n && words[end]^words[start] <= position {
			continue
		}
		if end-start > 1 {
			slices.SortFunc(words[start:end], func(a, b uint64) int { return compare(&items[a&position], &items[b&position]) })
		}
		start = end
	}
	for start := range words { // each cycle of moves in turn
		if int(words[start]&position) == start {
			continue
		}
		first, to := items[start], start
		for from := int(words[to] & position); from != start; from = int(words[to] & position) {
			items[to], words[to], to = items[from], uint64(to), from
		}
		items[to], words[to] = first, uint64(to)
	}
}

// sortWords deals the words, which all differ, into buckets that divide their range evenly, until all buckets
// have few. A round takes at least four bits off the range, which bounds the time.
func sortWords(words, spare []uint64) {
	if len(words) > few {
		if slices.IsSorted(words) {
			return
		}
		deal(words, spare)
	}
	for i, word := range words {
		for ; i > 0 && words[i-1] > word; i-- {
			words[i] = words[i-1]
		}
		words[i] = word
	}
}

func deal(words, spare []uint64) {
	const mostBits = 10
	least, width := slices.Min(words), min(bits.Len(uint(len(words))), mostBits)
	shift := uint(max(bits.Len64(slices.Max(words)-least)-width, 0)) % 64
	ends := make([]uint32, 1<<mostBits)[:1<<width]
	for _, word := range words {
		ends[(word-least)>>shift]++
	}
	start := uint32(0)
	for i, count := range ends {
		ends[i], start = start, start+count
	}
	copy(spare, words)
	for _, word := range spare[:len(words)] {
		end := &ends[(word-least)>>shift]
		words[*end] = word
		*end++
	}
	start = 0
	for _, end := range ends {
		if end-start > few {
			deal(words[start:end], spare)
		}
		start = end
	}
}

// Number abbreviates a number that is not NaN.
func Number(x float64) uint64 {
	short := math.Float64bits(math.Abs(x)) | 1<<63
	if x < 0 {
		return ^short
	}
	return short
}

// Text abbreviates a string. Leave out first whatever all of them start with.
func Text(p []byte) (short uint64) {
	if len(p) >= 8 {
		return binary.BigEndian.Uint64(p)
	}
	for i, b := range p {
		short |= uint64(b) << (56 - 8*uint(i))
	}
	return short
}

// SharedPrefix returns what both strings start with.
func SharedPrefix(a, b []byte) []byte {
	if bytes.HasPrefix(b, a) {
		return a
	}
	n := 0
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
