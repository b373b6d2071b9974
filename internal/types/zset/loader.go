package zset

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/scratch"
)

// maxBatch bounds, by their Size, the entries that a Loader holds apart from a large set.
const maxBatch = 1 << 20

// A Loader makes a set of entries that come in any order. It is quicker than putting them
// one by one, since it indexes all at the end, and packs them straight into leaves for as long
// as they come in the order of a file, which is backwards.
type Loader struct {
	limits   Limits
	extent   extent
	batch    Entries
	members  scratch.Arena // of the batch
	unloaded int           // the Size before the batch

	large  *large // once there is more than a batch
	leaves []node // the last first, until the tree is raised
}

var loaders = scratch.Pool[Loader]{Reset: func(l *Loader) { *l = Loader{} }}

// NewLoader starts an empty set, with room for so many entries to begin with.
func NewLoader(count int, limits Limits) *Loader {
	l := loaders.Get()
	l.limits, l.batch = limits, Borrow(count)
	return l
}

// Size returns about the memory that the set will take. The index has long members too,
// though not in its records.
func (l *Loader) Size() int { return l.extent.bytes + max(l.extent.recordBytes, l.extent.bytes) }

// Add copies e. It returns false if it has noticed a repeat, which Finish would find anyway:
// a little compressed input can repeat itself for gigabytes.
func (l *Loader) Add(e Entry) (ok bool) {
	l.extent.add(e)
	l.batch.Items = append(l.batch.Items, Entry{l.members.Clone(e.Member), e.Score})
	if l.Size()-l.unloaded <= maxBatch || l.extent.within(l.limits) {
		return true
	}
	entries := l.sortedBatch()
	ok = !hasTwins(entries)
	l.unload(entries)
	return ok
}

func hasTwins(sorted []Entry) bool {
	for i := 1; i < len(sorted); i++ {
		if Compare(sorted[i-1], sorted[i]) == 0 {
			return true
		}
	}
	return false
}

// unload moves the sorted batch to the large set.
func (l *Loader) unload(entries []Entry) {
	if l.large == nil {
		l.large = newLarge()
	}
	before := len(l.leaves)
	if l.large.root.count == 0 && l.precedeLeaves(entries) {
		l.leaves = l.large.appendLeaves(l.leaves, entries)
		slices.Reverse(l.leaves[before:])
	} else {
		l.raise()
		for _, e := range entries {
			l.large.insert(e)
		}
	}
	clear(entries)
	l.batch.Items, l.unloaded = entries[:0], l.Size()
	l.members.Release()
}

func (l *Loader) precedeLeaves(entries []Entry) bool {
	if len(l.leaves) == 0 || len(entries) == 0 {
		return true
	}
	last := entries[len(entries)-1]
	return !l.leaves[len(l.leaves)-1].startsBefore(&Bound{score: last.Score, member: last.Member})
}

func (l *Loader) raise() {
	slices.Reverse(l.leaves)
	l.large.raise(l.leaves)
	l.leaves = nil
}

func (l *Loader) sortedBatch() []Entry {
	entries := l.batch.Items
	if len(entries) > 1 && Compare(entries[0], entries[1]) > 0 {
		slices.Reverse(entries)
	}
	sortEntries(entries)
	return entries
}

// Finish returns the set, and whether all its members differ. If not, the set is unusable.
func (l *Loader) Finish() (s *Set, distinct bool) {
	if l.large == nil {
		s = of(l.sortedBatch(), l.extent, l.limits)
	} else {
		l.unload(l.sortedBatch())
		l.raise()
		s = new(Set)
		s.setLarge(l.large)
		l.large.indexAll(l.extent)
	}
	if !s.Small() {
		return s, s.large().index.Len() == s.Len()
	}
	t := newTally(s.Len(), Sum)
	defer t.release()
	for _, e := range l.batch.Items {
		t.add(e)
	}
	t.flush()
	return s, len(t.entries.Items) == s.Len()
}

// Release ends the use of l.
func (l *Loader) Release() {
	l.batch.Return()
	l.members.Release()
	loaders.Put(l)
}
