package zset

import (
	"math"

	"github.com/bitloom/bitloom/internal/table"
)

// cachedSize is the size up to which an index in use stays in the cache.
const cachedSize = 256 << 10

// A large set has each entry twice: in the tree for its order, and in the index for its member.
type large struct {
	index table.Table // a value is the eight bytes of a score
	tree
}

func largeOf(entries []Entry) *large {
	l := new(large)
	l.fill(entries)
	l.reindex(0, len(entries), l.enter)
	return l
}

// prefetchIndex starts loading what the index has for a few entries, so that the cache misses overlap.
func (l *large) prefetchIndex(from, to int) {
	if l.index.Size() <= cachedSize {
		return
	}
	probes := make([]table.Probe, 0, table.MaxProbes)
	l.root.walk(from, to, false, func(e Entry) bool {
		probes = append(probes, table.Probe{Table: &l.index, Hash: table.Hash(e.Member)})
		return true
	})
	table.Prefetch(probes)
}

// reindex shows a range of the tree to change, which alters the index.
func (l *large) reindex(from, to int, change func(Entry)) {
	for ; from < to; from += table.MaxProbes {
		end := min(from+table.MaxProbes, to)
		if end-from > 1 {
			l.prefetchIndex(from, end)
		}
		l.root.walk(from, end, false, func(e Entry) bool {
			change(e)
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
func (l *large) enter(e Entry) {
	indexed := l.index.Put(e.Member, table.Hash(e.Member), table.Item{Bytes: noScore})
	le.PutUint64(indexed.Bytes(), math.Float64bits(e.Score))
}

// noScore holds the place of a score, whose own bytes would have to be allocated to be put.
var noScore = make([]byte, 8)

func (l *large) add(e Entry) {
	l.enter(e)
	l.insert(e)
}

func (l *large) update(member []byte, decide func(old float64, found bool) (float64, bool)) {
	hash := table.Hash(member)
	indexed := l.index.Find(member, hash)
	if !indexed.Exists() {
		if score, store := decide(0, false); store {
			l.add(Entry{member, score})
		}
		return
	}
	old := scoreOf(indexed)
	if score, store := decide(old, true); store && score != old {
		le.PutUint64(l.index.Edit(indexed, hash).Bytes(), math.Float64bits(score))
		rank := l.root.before(&Bound{score: old, member: member})
		l.tree.cut(rank, rank+1)
		l.insert(Entry{member, score})
	}
}

func (l *large) cut(from, to int) {
	if to-from == l.root.count {
		l.index.Clear()
	} else {
		l.reindex(from, to, func(e Entry) { l.index.Delete(e.Member, table.Hash(e.Member)) })
	}
	l.tree.cut(from, to)
	// One pop tends to follow another.
	const ahead = 16
	switch left := l.root.count; {
	case left == 0 || left%ahead != 0:
	case from == 0:
		l.prefetchIndex(0, ahead)
	case from == left:
		l.prefetchIndex(left-ahead, left)
	}
}

func (l *large) scan(cursor uint64, count int, visit func(Entry)) uint64 {
	if cursor > math.MaxUint32 {
		return 0
	}
	return uint64(l.index.Scan(uint32(cursor), count, func(e table.Entry) { visit(Entry{e.Key(), scoreOf(e)}) }))
}
