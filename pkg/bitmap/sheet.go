package bitmap

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A sheet gathers the ids of sparse columns into one dense one, by numbering them as they
// appear. So a question is written only for plain bits, and yet its work follows the number of ids.
type sheet struct {
	*plan
	*numbering
	bits []byte // the question's rows, then those of the filter and the splits
	used int    // how many ids have a number
}

const (
	maxSheetIDs = chunkBits / 2
	// sheetBytes is about the most that a sheet takes. One with many rows is narrower.
	sheetBytes = 16 << 20
	// idsPerPass are gathered in the time of one pass over a whole row.
	idsPerPass = 16
)

// A numbering is the memory for gathering one column.
type numbering struct {
	numbers [chunkBits]uint16 // of each offset, from 1; all zero between columns
	seen    [maxSheetIDs]uint16
	offsets [maxSheetIDs]uint16
	spare   block
}

const numberingSize = int(unsafe.Sizeof(numbering{}))

var numberings scratch.Pool[numbering]

// sheetIDs returns how many ids a sheet holds.
func (p *plan) sheetIDs() int {
	return 8 * wholeStrips(min(maxSheetIDs/8, 1+p.ids/8, 1+sheetBytes/(len(p.rows)+p.answers)))
}

// sheetStride keeps the rows from competing for the same sets of the cache.
func (p *plan) sheetStride() int { return p.sheetIDs()/8 + simd.CacheLine }

// sparseIDs returns the most ids in a column that is better gathered.
func (p *plan) sparseIDs() int { return min(p.sheetIDs(), 1+idsPerPass*p.passesPerColumn()) }

// gather adds a column, for whose ids there must be room.
func (s *sheet) gather(w *worker, chunks []*chunk) {
	stride, masks := s.sheetStride(), chunks[s.sources:]
	if s.bits == nil {
		s.bits, s.numbering = make([]byte, (len(s.rows)+len(masks))*stride), numberings.Get()
	}
	first, used := s.used, s.used
	for i, days := range s.rows {
		bits := s.bits[i*stride:]
		for _, day := range chunks[days.from:days.to] {
			if day.count == 0 {
				continue
			}
			for _, offset := range day.offsets(s.offsets[:], &s.spare) {
				if s.numbers[offset] == 0 {
					s.seen[used] = offset
					used++
					s.numbers[offset] = uint16(used)
				}
				number := s.numbers[offset] - 1
				bits[number/8] |= bitMask(number)
			}
			w.spend(day.work())
		}
	}
	for i, mask := range masks {
		if mask.count == 0 {
			continue
		}
		bits, members := s.bits[(len(s.rows)+i)*stride:], mask.bytes(&s.spare)
		for number := first; number < used; number++ {
			bits[number/8] |= bitMask(uint16(number)) * byte(oneIf(members.has(s.seen[number])))
		}
		w.spend(chunkBytes + listCost*(used-first))
	}
	for _, offset := range s.seen[first:used] {
		s.numbers[offset] = 0
	}
	s.used = used
}

func (s *sheet) row(i, width int) row {
	bits := s.bits[i*s.sheetStride():][:width]
	return row{bits, simd.PopCount(bits)}
}

func (s *sheet) clear() {
	if s.used > 0 {
		clear(s.bits)
		s.used = 0
	}
}

func (s *sheet) release() {
	if s.numbering != nil {
		numberings.Put(s.numbering)
	}
}
