package ids

import "fmt"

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
	d.eachHash(ids, func(i int, hash uint64) { visit(i, d.assign(ids[i], hash)) })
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
	d.eachHash(ids, func(i int, hash uint64) {
		offset, found := d.find(ids[i], hash)
		visit(i, offset, found)
	})
}

// Prefetch starts loading the first of the memory that looking for an id will need.
func (d *Dict) Prefetch(id []byte) {
	d.mustBeUsable()
	d.index.prefetch(hashOf(id))
}

// PrefetchNames starts loading what [Dict.AppendName] will need for a few dozen offsets.
func (d *Dict) PrefetchNames(offsets []uint32) { d.names.prefetch(offsets) }

// eachHash visits the hash of each id, once the memory for its window is on its way.
func (d *Dict) eachHash(ids [][]byte, visit func(i int, hash uint64)) {
	var room [window]uint64
	for first := 0; first < len(ids); first += window {
		hashes := room[:min(window, len(ids)-first)]
		for i := range hashes {
			hashes[i] = hashOf(ids[first+i])
		}
		if len(hashes) > 1 && d.index.outgrowsCache() {
			d.prefetch(hashes)
		}
		for i, hash := range hashes {
			visit(first+i, hash)
		}
	}
}

// prefetch goes a level at a time, so that the misses of each level overlap.
func (d *Dict) prefetch(hashes []uint64) {
	for _, hash := range hashes {
		d.index.prefetch(hash)
	}
	likely := make([]uint32, 0, window)
	for _, hash := range hashes {
		if offset, found := d.index.segmentOf(hash).find(hash, func(uint32) bool { return true }); found {
			likely = append(likely, offset)
		}
	}
	d.names.prefetch(likely)
}
