package table

import (
	"cmp"
	"errors"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check implements invariants.Checker. Every change in an Object's size must have been reported.
// It does not look inside the Objects.
func (t *Table) Check() error {
	count, expiring, size := 0, 0, len(t.directory)*pointerSize
	for s := range t.segments {
		keys, recordBytes, boxes := 0, 0, 0
		for e := range s.entries {
			if t.Find(e.Key(), Hash(e.Key())) != e {
				return errors.New("a key is not where its hash leads")
			}
			if e.Expiry() != 0 {
				expiring++
			}
			e.eachBox(func(i index) { boxes, size = boxes+1, size+s.box(i).object.Size() })
			keys, recordBytes = keys+1, recordBytes+e.record().len()
		}
		if err := cmp.Or(
			invariants.Total("a segment's count", int(s.count), keys),
			invariants.Total("the size of a segment's records", s.recordBytes(), recordBytes),
			invariants.Total("a segment's number of objects", s.liveBoxes(), boxes),
		); err != nil {
			return err
		}
		count, size = count+keys, size+s.size()
	}
	return cmp.Or(
		invariants.Total("the table's count", t.count, count),
		invariants.Total("the number of keys that expire", t.expiring, expiring),
		invariants.Total("the table's size", t.size, size),
	)
}
