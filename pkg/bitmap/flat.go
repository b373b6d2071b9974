package bitmap

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

// flatStep is how close in length two flat strings must be to use each other's memory.
const flatStep = 64

// spareFlats are recycled, like blocks, because fresh memory costs more than filling it does.
var spareFlats [maxFlat/flatStep + 1]scratch.Pool[[]byte]

func worthRecycling(length int) bool { return alwaysFlat < length && length <= maxFlat }

// newFlat returns a flat string with arbitrary contents.
func newFlat(length int) *Bitmap {
	if !worthRecycling(length) {
		return &Bitmap{flat: make([]byte, length)}
	}
	if spare := spareFlats[units(length, flatStep)].TryGet(); spare != nil && cap(*spare) >= length {
		return &Bitmap{flat: (*spare)[:length], recyclable: true}
	}
	return &Bitmap{flat: slices.Grow([]byte(nil), length)[:length], recyclable: true}
}

// recycleFlat passes over a string that has grown much spare room, which the next would waste.
func recycleFlat(p []byte) {
	if worthRecycling(len(p)) && cap(p) <= len(p)+len(p)/4 {
		invariants.Poison(p)
		spareFlats[units(len(p), flatStep)].Put(new(p))
	}
}
