package keys

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// fewRows are sorted without allocating.
const fewRows = 16

// A row is an element to be sorted: by weight, then score, then itself.
type row struct {
	member []byte
	weight []byte // nil, which comes first, if there is none
	score  float64
}

func compareRows(a, b *row) int {
	switch {
	case a.weight != nil && b.weight != nil:
		if order := bytes.Compare(a.weight, b.weight); order != 0 {
			return order
		}
	case a.weight != nil:
		return 1
	case b.weight != nil:
		return -1
	}
	if a.score != b.score {
		return cmp.Compare(a.score, b.score)
	}
	return bytes.Compare(a.member, b.member)
}

func (s *sorter) compare(a, b *row) int {
	if s.descending {
		a, b = b, a
	}
	return compareRows(a, b)
}

// abbreviate returns a number that orders rows as compare does, but for more ties.
func (s *sorter) abbreviate(r *row) (short uint64) {
	var prefix [8]byte
	switch {
	case !s.alpha:
		short = math.Float64bits(math.Abs(r.score)) | 1<<63
		if r.score < 0 {
			short = ^short
		}
	case s.by != nil:
		copy(prefix[:], r.weight)
		short = binary.BigEndian.Uint64(prefix[:])
	default:
		copy(prefix[:], r.member)
		short = binary.BigEndian.Uint64(prefix[:])
	}
	if s.descending {
		return ^short
	}
	return short
}

// order sorts rows. They are slow to compare and to move, so it sorts a word for each,
// of its abbreviation and its position, and compares only the rows that those leave tied.
func (s *sorter) order(rows []row) {
	words, position := slices.Grow(make([]uint64, 0, fewRows), len(rows)), uint64(1)<<bits.Len(uint(len(rows)))-1
	for i := range rows {
		words = append(words, s.abbreviate(&rows[i])&^position|uint64(i))
	}
	slices.Sort(words)
	for start, end := 0, 1; end <= len(words); end++ {
		if end < len(words) && words[end]^words[start] <= position {
			continue
		}
		if end-start > 1 {
			slices.SortFunc(words[start:end], func(a, b uint64) int { return s.compare(&rows[a&position], &rows[b&position]) })
		}
		start = end
	}
	for start := range words { // each cycle of moves in turn
		first, to := rows[start], start
		for from := int(words[to] & position); from != start; from = int(words[to] & position) {
			rows[to], words[to], to = rows[from], uint64(to), from
		}
		rows[to], words[to] = first, uint64(to)
	}
}
