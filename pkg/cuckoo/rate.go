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
		load, compared := t.load(max(sampleLen/len(f.tables), spanLen)), min(t.len(), 2*t.bucketSize)
		rate += (1 - rate) * (1 - math.Pow(1-load/fingerprints, float64(compared)))
	}
	return rate
}

// A filter's sample is about sampleLen slots, in spans that are evenly spread.
const sampleLen, spanLen = 256 << 10, 1 << 10

// load returns the share of slots that are taken, among at most about limit.
func (t *table) load(limit int) float64 {
	free, read := 0, 0
	for at := 0; at < t.len(); at += spanLen * (1 + t.len()/limit) {
		span := t.slots.Span(at, spanLen)
		free, read = free+bytes.Count(span, []byte{empty}), read+len(span)
	}
	return float64(read-free) / float64(read)
}
