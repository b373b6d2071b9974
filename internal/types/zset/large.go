package zset

import (
	"math"

	"github.com/bitloom/bitloom/internal/store/table"
)

// cachedSize is the size up to which an index in use stays in the cache.
const cachedSize = 256 << 10

// A large set has each entry twice: in the tree for its order, and in the index for its member.
type large struct {
	index table.Table // a value is the eight bytes of a score
	tree
	pops int
}

func newLarge() *large { return &large{index: table.Table{ReusesArenas: true}} }

// largeOf returns a set of the entries, with an index that has room for x.
func largeOf(entries []Entry, x extent) *large {
	l := newLarge()
	l.fill(entries)
	l.indexAll(x)
	return l
}

func (l *large) indexAll(x extent) {
	l.index.Expect(x.count, x.recordBytes)
	l.reindex(0, l.root.count, l.enter)
}

// inBatches shows visit a range of the tree, a few entries at a time. It has started loading
// what the index has for them, so that the cache misses overlap.
func (l *large) inBatches(from, to int, visit func(e Entry, hash uint64)) {
	var batch [table.MaxProbes]Entry
	var probes [table.MaxProbes]table.Probe
	n := 0
	l.root.walk(from, to, false, func(e Entry) bool {
		batch[n], probes[n] = e, table.Probe{Table: &l.index, Hash: table.Hash(e.Member)}
		if n, from = n+1, from+1; n < len(batch) && from < to {
			return true
		}
		if l.index.Len() > 0 {
			table.Prefetch(probes[:n])
		}
		for i, e := range batch[:n] {
			visit(e, probes[i].Hash)
		}
		n = 0
		return true
	})
}

// isCached reports whether the index, which is larger than the tree, stays in the cache.
func (l *large) isCached() bool { return l.size <= cachedSize/2 }

// reindex shows a range of the tree to change, which alters the index.
func (l *large) reindex(from, to int, change func(e Entry, hash uint64)) {
	switch {
	case from == to:
	case to-from > 1 && !l.isCached():
		l.inBatches(from, to, change)
	default:
		l.root.walk(from, to, false, func(e Entry) bool {
			change(e, table.Hash(e.Member))
			return true
		})
	}
}

func scoreOf(e table.Entry) float64 { return math.Float64frombits(le.Uint64(e.Bytes())) }

func (l *large) score(member []byte) (score float64, found bool) {
	if e := l.index.Find(member, table.Hash(member)); e.Exists() {
		return scoreOf(e), true
	}
	return 0, false
}

// enter adds a new member to the index.
func (l *large) enter(e Entry, hash uint64) {
	indexed := l.index.Put(e.Member, hash, table.Item{Bytes: noScore})
	le.PutUint64(indexed.Bytes(), math.Float64bits(e.Score))
}

// noScore holds the place of a score, whose own bytes would have to be allocated to be put.
var noScore = make([]byte, 8)

func (l *large) add(e Entry) {
	l.enter(e, table.Hash(e.Member))
	l.insert(e)
}

// updateIndex is update without the change to the tree. The old score of a new member is NaN.
func (l *large) updateIndex(e Entry, decide Decider) (old, score float64, changed bool) {
	hash := table.Hash(e.Member)
	indexed := l.index.Find(e.Member, hash)
	if !indexed.Exists() {
		if score, changed = decide(e.Score, 0, false); changed {
			l.enter(Entry{e.Member, score}, hash)
		}
		return math.NaN(), score, changed
	}
	old = scoreOf(indexed)
	score, store := decide(e.Score, old, true)
	if changed = store && score != old; changed {
		le.PutUint64(l.index.Edit(indexed, hash).Bytes(), math.Float64bits(score))
	}
	return old, score, changed
}

func (l *large) update(e Entry, decide Decider) {
	old, score, changed := l.updateIndex(e, decide)
	if changed && (math.IsNaN(old) || !l.tree.remove(Entry{e.Member, old}, score)) {
		l.insert(Entry{e.Member, score})
	}
}

// populate updates an empty set. Sorting once is quicker than growing the tree entry by entry.
func (l *large) populate(entries []Entry, decide Decider) {
	for _, e := range entries {
		l.updateIndex(e, decide)
	}
	stored := Borrow(l.index.Len())
	defer stored.Return()
	for e := range l.index.All {
		stored.Items = append(stored.Items, Entry{e.Key(), scoreOf(e)})
	}
	sortEntries(stored.Items)
	l.fill(stored.Items)
}

func (l *large) remove(member []byte) bool {
	hash := table.Hash(member)
	indexed := l.index.Find(member, hash)
	if !indexed.Exists() {
		return false
	}
	l.tree.remove(Entry{member, scoreOf(indexed)}, math.NaN())
	return l.index.Delete(member, hash)
}

func (l *large) cut(from, to int) {
	if to-from == l.root.count {
		l.index.Clear()
	} else {
		l.reindex(from, to, func(e Entry, hash uint64) { l.index.Delete(e.Member, hash) })
	}
	l.tree.cut(from, to)
	// One pop tends to follow another.
	const ahead = 16
	l.pops++
	switch left := l.root.count; {
	case l.pops%ahead != 0 || left < ahead || l.isCached():
	case from == 0:
		l.inBatches(0, ahead, l.prefetchMember)
	case from == left:
		l.inBatches(left-ahead, left, l.prefetchMember)
	}
}

func (l *large) prefetchMember(e Entry, hash uint64) { l.index.PrefetchLongKey(len(e.Member), hash) }

func (l *large) scan(cursor uint64, count int, visit func(Entry)) uint64 {
	if cursor > math.MaxUint32 {
		return 0
	}
	return uint64(l.index.Scan(uint32(cursor), count, func(e table.Entry) { visit(Entry{e.Key(), scoreOf(e)}) }))
}
