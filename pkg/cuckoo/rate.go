package cuckoo

import (
	"bytes"
	"math"
)

// FalsePositiveRate estimates the chance that f claims an item that it does not hold,
// from the share of its slots that are taken. Copies of one item make the estimate too
// high. Of a large filter it reads only a sample.
func (f *Filter) FalsePositiveRate() (rate float64) {
	const fingerprints = 255
	for i := range f.tables {
		t := &f.tables[i]
		load, compared := t.slots.Share(len(f.tables), takenSlots), min(t.len(), 2*t.bucketSize)
		rate += (1 - rate) * (1 - math.Pow(1-load/fingerprints, float64(compared)))
	}
	return rate
}

func takenSlots(slots []byte) int { return len(slots) - bytes.Count(slots, []byte{empty}) }
