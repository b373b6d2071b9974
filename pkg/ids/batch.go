package ids

import (
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/base/simd"
)

const (
	// window is how many ids have their memory on its way at once.
	window = 32
	// growthPerID is what a new id is expected to add to the size, beyond its length.
	// It is over the average because segments tend to grow at the same time.
	growthPerID = 32
)

// AssignMany is Assign for each id in turn, and is quicker for many. After an error
// nothing has been assigned.
func (d *Dict) AssignMany(ids [][]byte) ([]uint32, error) {
	offsets := make([]uint32, len(ids))
	if err := d.AssignAll(ids, nil, func(i int, offset uint32) { offsets[i] = offset }); err != nil {
		return nil, err
	}
	return offsets, nil
}

// A Budget is for a program that limits its memory. It is asked before an allocation,
// and its error ends the call with nothing changed. A nil Budget allows everything.
type Budget func(bytes int) error

// AssignAll is AssignMany for a caller that has a budget or wants no slice: it gives the
// position and offset of each id to visit. After an error nothing has been visited.
//
// A new id that is given twice counts twice against the memory and against [MaxLen].
func (d *Dict) AssignAll(ids [][]byte, budget Budget, visit func(i int, offset uint32)) error {
	if err := d.makeSure(ids, budget); err != nil {
		return err
	}
	d.findEach(ids, addMissing, func(i int, offset uint32, _ bool) { visit(i, offset) })
	return nil
}

// makeSure looks for the ids only if there would be no room were they all new.
func (d *Dict) makeSure(ids [][]byte, budget Budget) error {
	if !d.usable() {
		return ErrUnusable
	}
	count, length := len(ids), 0
	for _, id := range ids {
		if len(id) > MaxIDLen {
			return fmt.Errorf("%w: %d bytes, where the most is %d", ErrTooLong, len(id), MaxIDLen)
		}
		length += len(id)
	}
	if d.ask(count, length, budget) == nil {
		return nil
	}
	d.Offsets(ids, func(i int, _ uint32, found bool) {
		if found {
			count, length = count-1, length-len(ids[i])
		}
	})
	return d.ask(count, length, budget)
}

func (d *Dict) ask(count, length int, budget Budget) error {
	switch {
	case d.Len()+count > MaxLen:
		return ErrFull
	case budget == nil || count == 0:
		return nil
	}
	return budget(length + count*growthPerID)
}

// Offsets gives visit the position of each id in turn, and what Offset returns for it.
func (d *Dict) Offsets(ids [][]byte, visit func(i int, offset uint32, found bool)) {
	d.mustBeUsable()
	d.findEach(ids, reportMissing, visit)
}

// Prefetch starts loading the first of the memory that looking for an id will need.
func (d *Dict) Prefetch(id []byte) {
	d.mustBeUsable()
	if d.index.outgrowsCache() {
		k := keyOf(id)
		simd.PrefetchAll(d.index.appendLines(make([]*byte, 0, linesPerSearch), k.hash()))
	}
}

// PrefetchNames starts loading what [Dict.AppendName] will need for a few dozen offsets.
func (d *Dict) PrefetchNames(offsets []uint32) {
	given := append(make([]uint32, 0, window), offsets[:min(window, len(offsets))]...)
	given = slices.DeleteFunc(given, func(offset uint32) bool { return int(offset) >= d.Len() })
	d.names.prefetch(make([]place, 0, window), given)
}

// What findEach does with an id that it does not find.
const (
	reportMissing = false
	addMissing    = true
)

// findEach looks for each id in turn, once the memory for its window is on its way. Visit may change d.
func (d *Dict) findEach(ids [][]byte, add bool, visit func(i int, offset uint32, found bool)) {
	if len(ids) == 1 { // clearing the room for a window would take longer
		k := keyOf(ids[0])
		offset, found := d.findOrAdd(&k, k.hash(), add)
		visit(0, offset, found)
		return
	}
	var keys [window]key
	var room [window]uint64
	for first := 0; first < len(ids); first += window {
		hashes := room[:min(window, len(ids)-first)]
		for i := range hashes {
			k := &keys[i] // copying a whole key into place is slower
			k.text = ids[first+i]
			k.packed, k.kind = pack(k.text)
		}
		for i := range hashes {
			hashes[i] = keys[i].hash()
		}
		if d.index.outgrowsCache() {
			d.prefetch(hashes)
		}
		for i, hash := range hashes {
			offset, found := d.findOrAdd(&keys[i], hash, add)
			visit(first+i, offset, found)
		}
	}
}

// prefetch goes a level at a time, so that the misses of each level overlap.
func (d *Dict) prefetch(hashes []uint64) {
	lines := make([]*byte, 0, linesPerSearch*window)
	for _, hash := range hashes {
		lines = d.index.appendLines(lines, hash)
	}
	simd.PrefetchAll(lines)
	likely := make([]uint32, 0, window)
	for _, hash := range hashes {
		if offset, found := d.index.segmentOf(hash).find(hash, func(uint32) bool { return true }); found {
			likely = append(likely, offset)
		}
	}
	d.names.prefetch(make([]place, 0, window), likely)
}
