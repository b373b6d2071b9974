package stream

import (
	"cmp"
	"math"
	"strconv"
)

// An ID names an entry. It is usually the time at which the entry was added, and a sequence number.
type ID struct{ Millis, Seq uint64 }

// MaxID is the last ID. The first is the zero ID, which no entry has.
var MaxID = ID{math.MaxUint64, math.MaxUint64}

// MaxIDLen is the length of the longest ID as text.
const MaxIDLen = 2*len("18446744073709551615") + 1

// Compare orders IDs.
func (id ID) Compare(other ID) int {
	if id.Millis != other.Millis {
		return cmp.Compare(id.Millis, other.Millis)
	}
	return cmp.Compare(id.Seq, other.Seq)
}

// Before reports whether id is less than other.
func (id ID) Before(other ID) bool {
	return id.Millis < other.Millis || id.Millis == other.Millis && id.Seq < other.Seq
}

// Next returns the ID that follows, or false for MaxID.
func (id ID) Next() (next ID, ok bool) {
	if id.Seq == math.MaxUint64 {
		return ID{id.Millis + 1, 0}, id != MaxID
	}
	return ID{id.Millis, id.Seq + 1}, true
}

// Previous returns the ID that comes before, or false for the zero ID.
func (id ID) Previous() (previous ID, ok bool) {
	if id.Seq == 0 {
		return ID{id.Millis - 1, math.MaxUint64}, id != ID{}
	}
	return ID{id.Millis, id.Seq - 1}, true
}

// Append appends the ID as text.
func (id ID) Append(dst []byte) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(dst, id.Millis, 10), '-'), id.Seq, 10)
}

// A Range is the IDs from First to Last, both included.
type Range struct{ First, Last ID }

// Everything is the Range of all IDs.
var Everything = Range{Last: MaxID}

// After returns the Range of the IDs that are greater than id.
func After(id ID) Range {
	if next, ok := id.Next(); ok {
		return Range{next, MaxID}
	}
	return Range{First: MaxID}
}
