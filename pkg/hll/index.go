package hll

import "math/bits"

const (
	// summaryFrom is the length of body from which a summary saves more time than
	// its memory is worth.
	summaryFrom = 256

	// indexFrom is the length of body from which reading an index is quicker than scanning.
	indexFrom = 1024

	// bytesPerMark is the least length of body for each mark of an index. It is at
	// most twice that.
	bytesPerMark = 64
)

// An index splits the registers into equal parts, and marks for each part a run
// that starts shortly before it, or with it.
type index []mark

// A mark is a compact cursor.
type mark struct{ offset, first uint16 }

func (c cursor) mark() mark { return mark{uint16(c.offset), uint16(c.first)} }

// freshIndex returns the index of a sparse sketch, which is nil if it is short. It
// builds a finer one each time the body has doubled.
func (s *Sketch) freshIndex() index {
	if len(s.body) >= summaryFrom && s.summary == nil {
		s.summary = new(summary)
	}
	if len(s.body) < indexFrom {
		return nil
	}
	if marks := uint(len(s.body) / bytesPerMark); marks >= 2*uint(len(s.summary.index)) {
		s.summary.index = newIndex(s.body, 1<<(bits.Len(marks)-1))
	}
	return s.summary.index
}

func newIndex(body []byte, marks int) index {
	x := make(index, marks)
	var at cursor
	for part := range x {
		at = at.seek(body, part*Registers/marks)
		x[part] = at.mark()
	}
	return x
}

// near returns a cursor that is not past register.
func (x index) near(register int) cursor {
	if len(x) == 0 {
		return cursor{}
	}
	m := x[register*len(x)/Registers]
	return cursor{int(m.offset), int(m.first)}
}

// replaced follows a change of the runs at a cursor from oldLen bytes to newLen.
func (x index) replaced(at cursor, oldLen, newLen int) {
	i := len(x) - 1
	for ; i >= 0 && int(x[i].offset) >= at.offset+oldLen; i-- {
		x[i].offset += uint16(newLen - oldLen)
	}
	for ; i >= 0 && int(x[i].offset) > at.offset; i-- {
		x[i] = at.mark()
	}
}
