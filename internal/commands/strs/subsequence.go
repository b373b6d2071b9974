package strs

import (
	"math/bits"
	"slices"
)

// A match is a run of bytes that a common subsequence takes whole from both strings.
type match struct{ a, b, length int }

// An alignment is the usual table of common subsequences' lengths, at one bit a
// cell: bit j of row i is clear where b[j] lengthens the longest one of a[:i].
// Each row follows from the last by an addition, 64 cells at a time (Hyyrö's method).
type alignment struct {
	a, b  []byte
	words int // in a row
	rows  []uint64
}

func wordsFor(length int) int { return (length + 63) / 64 }

// alignmentSize bounds the bytes that aligning strings of these lengths takes.
func alignmentSize(a, b int) int {
	const matchSize = 24
	return a + b + 8*wordsFor(b)*(a+1+min(a, 256)) + (1+matchSize)*min(a, b)
}

func align(a, b []byte) *alignment {
	t := &alignment{a: a, b: b, words: wordsFor(len(b))}
	t.rows = make([]uint64, (len(a)+1)*t.words)
	for w := range t.words {
		t.rows[w] = ^uint64(0)
	}
	places := placesIn(b, a)
	for i, char := range a {
		above, row := t.row(i), t.row(i+1)
		var sum, carry uint64
		for w, equal := range places[char] {
			sum, carry = bits.Add64(above[w], above[w]&equal, carry)
			row[w] = sum | above[w]&^equal
		}
	}
	return t
}

// placesIn returns, for each of the wanted bytes, the set of its indexes in text.
func placesIn(text, wanted []byte) *[256][]uint64 {
	var places [256][]uint64
	for _, char := range wanted {
		if places[char] == nil {
			places[char] = make([]uint64, wordsFor(len(text)))
		}
	}
	for j, char := range text {
		if set := places[char]; set != nil {
			set[j/64] |= 1 << (j % 64)
		}
	}
	return &places
}

func (t *alignment) row(i int) []uint64 { return t.rows[i*t.words:][:t.words] }

// matches returns the runs of the subsequence that Redis chooses, the last first.
func (t *alignment) matches() (runs []match) {
	for i, j := len(t.a)-1, len(t.b)-1; i >= 0 && j >= 0; {
		switch last := len(runs) - 1; {
		case t.a[i] != t.b[j] && t.row(i + 1)[j/64]>>(j%64)&1 == 0:
			i--
		case t.a[i] != t.b[j]:
			j--
		case last >= 0 && runs[last].a == i+1 && runs[last].b == j+1:
			runs[last], i, j = match{i, j, runs[last].length + 1}, i-1, j-1
		default:
			runs, i, j = append(runs, match{i, j, 1}), i-1, j-1
		}
	}
	return runs
}

func (t *alignment) subsequence(runs []match) (common []byte) {
	for _, m := range slices.Backward(runs) {
		common = append(common, t.a[m.a:m.a+m.length]...)
	}
	return common
}
