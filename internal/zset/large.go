package zset

import (
	"math"

	"github.com/bitloom/bitloom/internal/table"
)

// A large set has each entry twice: in the tree for its order, and in the index for its member.
type large struct {
	index table.Table // a value is the eight bytes of a score
	tree
}

func largeOf(entries []Entry) *large {
	l := new(large)
	l.fill(entries)
	for _, e := range entries {
		l.enter(e)
	}
	return l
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
		l.root.walk(from, to, false, func(e Entry) bool {
			l.index.Delete(e.Member, table.Hash(e.Member))
			return true
		})
	}
	l.tree.cut(from, to)
}

func (l *large) scan(cursor uint64, count int, visit func(Entry)) uint64 {
	if cursor > math.MaxUint32 {
		return 0
	}
	return uint64(l.index.Scan(uint32(cursor), count, func(e table.Entry) { visit(Entry{e.Key(), scoreOf(e)}) }))
}
