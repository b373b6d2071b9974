package topk

import (
	"bytes"
	"slices"
)

// An Entry is one of the top k, with its count when it was last added.
// The zero value is a vacant place.
type Entry struct {
	Item               []byte
	Fingerprint, Count uint32
}

// vacant can tell the empty item from none, because its fingerprint is not zero.
func (e *Entry) vacant() bool { return len(e.Item) == 0 && e.Fingerprint == 0 }

// A heap has its least count first. As in RedisBloom an entry never rises, even if
// its count has decayed, so the order is only approximate.
type heap []Entry

// find returns an item's place, or -1. It starts among the most frequent.
func (h heap) find(item []byte, fingerprint uint32) int {
	for at, e := range slices.Backward(h) {
		if e.Fingerprint == fingerprint && bytes.Equal(e.Item, item) {
			return at
		}
	}
	return -1
}

// replace overwrites a place and lets the entry sink. It passes an equal count only on
// its first step, which makes ties fall as they do in RedisBloom.
func (h heap) replace(start int, e Entry) {
	at := start
	for child := 2*at + 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) && h[child+1].Count < h[child].Count {
			child++
		}
		if h[child].Count > e.Count || h[child].Count == e.Count && at != start {
			break
		}
		h[at], at = h[child], child
	}
	h[at] = e
}
