// Package zset holds sorted sets: members in the order of their scores, and of their
// bytes where scores are equal.
//
// A small set is one block of bytes, which is searched from end to end. One that
// outgrows its Limits becomes, for good, a B-tree whose leaves are such blocks, and a
// hash table from each member to its score. The tree's nodes count their entries, so
// every range is first turned into ranks. Both keep the members' bytes themselves, which
// costs less than a pointer each and leaves the garbage collector little to scan.
//
// A clone shares the tree and the table, and a writer copies the parts that it changes.
// Methods that only read write nothing, so a clone may be read on another goroutine.
package zset

import (
	"math"
	"slices"
)

// An Entry is a member and its score, which is never NaN. One that came from a Set
// aliases it, and is valid until that changes.
type Entry struct {
	Member []byte
	Score  float64
}

// Limits say how large a set may be and stay in one block.
type Limits struct {
	Entries int
	Length  int // of a member
}

// Whatever the limits, a search of one block must end soon.
const maxPackedEntries, maxPackedBytes = math.MaxUint16, 1 << 23

func (l Limits) allow(entries, longest, bytes int) bool {
	return entries <= min(l.Entries, maxPackedEntries) && longest <= l.Length && bytes <= maxPackedBytes
}

// Of returns a set of copies of the entries, which must be in order and of different members.
func Of(entries []Entry, limits Limits) *Set { return of(entries, extentOf(entries), limits) }

func of(entries []Entry, x extent, limits Limits) *Set {
	s := new(Set)
	if !x.within(limits) {
		s.setLarge(largeOf(entries, x))
		return s
	}
	b := newBlock(headerLen + x.bytes)
	for _, e := range entries {
		b = b.appended(e.withoutNegativeZero())
	}
	s.setPacked(b)
	return s
}

// withoutNegativeZero returns e as Redis keeps it in a small set.
func (e Entry) withoutNegativeZero() Entry {
	if e.Score == 0 {
		e.Score = 0
	}
	return e
}

// AsIfAdded gives entries the scores that Redis keeps when it adds them to a new set one
// at a time, from the last if backward: those that come while it is small lose a zero's sign.
func AsIfAdded(entries []Entry, backward bool, limits Limits) {
	order := slices.All(entries)
	if backward {
		order = slices.Backward(entries)
	}
	count := 0
	for i, e := range order {
		if count++; !limits.allow(count, len(e.Member), 0) {
			return
		}
		entries[i] = e.withoutNegativeZero()
	}
}

// Len returns the number of members.
func (s *Set) Len() int {
	if !s.Small() {
		return s.large().root.count
	}
	return s.packed().count()
}

// Score returns the score of a member.
func (s *Set) Score(member []byte) (score float64, found bool) {
	if !s.Small() {
		return s.large().score(member)
	}
	_, _, score, found = s.packed().find(member)
	return score, found
}

// Rank returns how many members come before a member, and its score.
func (s *Set) Rank(member []byte) (rank int, score float64, found bool) {
	if s.Small() {
		_, rank, score, found = s.packed().find(member)
		return rank, score, found
	}
	if score, found = s.large().score(member); found {
		rank = s.Before(Bound{score: score, member: member})
	}
	return rank, score, found
}

// Before counts the members that come before a bound.
func (s *Set) Before(b Bound) int {
	switch {
	case b.isEnd() && b.after:
		return s.Len()
	case b.isEnd():
		return 0
	case !s.Small():
		return s.large().root.before(&b)
	}
	_, rank := s.packed().seek(&b)
	return rank
}

// Walk yields the entries with ranks from from up to to, which must exist, starting with
// the last if backward. s must not change meanwhile.
func (s *Set) Walk(from, to int, backward bool, yield func(Entry) bool) {
	switch {
	case from >= to:
	case !s.Small():
		s.large().root.walk(from, to, backward, yield)
	default:
		s.packed().walk(from, to, backward, yield)
	}
}

// All yields every entry in order.
func (s *Set) All(yield func(Entry) bool) { s.Walk(0, s.Len(), false, yield) }

// Slice returns the entries with ranks from from up to to, which must exist.
func (s *Set) Slice(from, to int) Entries {
	entries := Borrow(to - from)
	s.Walk(from, to, false, func(e Entry) bool {
		entries.Items = append(entries.Items, e)
		return true
	})
	return entries
}

// Scan visits about count entries from cursor, or all of a small set, and returns the
// next cursor or zero. A member that stays throughout is visited once.
func (s *Set) Scan(cursor uint64, count int, visit func(Entry)) uint64 {
	if !s.Small() {
		return s.large().scan(cursor, count, visit)
	}
	for e := range s.All {
		visit(e)
	}
	return 0
}

// Remove deletes a member, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	if !s.Small() {
		return s.large().remove(member)
	}
	b := s.packed()
	at, _, _, found := b.find(member)
	if found {
		b.cut(at, 1)
		s.setPacked(b)
	}
	return found
}

// Cut deletes the entries with ranks from from up to to, which must exist.
func (s *Set) Cut(from, to int) {
	switch {
	case from >= to:
	case !s.Small():
		s.large().cut(from, to)
	default:
		b := s.packed()
		b.cut(b.skip(headerLen, from), to-from)
		s.setPacked(b)
	}
}
