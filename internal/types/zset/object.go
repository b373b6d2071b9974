package zset

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Footprint returns about the most memory that the entries take in a set.
func Footprint(entries []Entry) (size int) {
	const overhead = 40
	for _, e := range entries {
		size += overhead + 2*len(e.Member)
	}
	return size
}

// Size implements value.Object.
func (s *Set) Size() int {
	if s.Small() {
		return int(unsafe.Sizeof(*s)) + cap(s.packed())
	}
	l := s.large()
	return int(unsafe.Sizeof(*s)+unsafe.Sizeof(*l)) + l.size + l.index.Size()
}

// Clone implements value.Object.
func (s *Set) Clone() value.Object {
	clone := new(Set)
	if s.Small() {
		clone.setPacked(slices.Clone(s.packed()))
	} else {
		l := s.large()
		clone.setLarge(&large{index: l.index.Clone(), tree: tree{l.root, l.size, l.owner.Fork()}})
	}
	return clone
}

// Release implements value.Object.
func (s *Set) Release() {
	if !s.Small() {
		s.large().index.Clear()
		s.large().owner.Leave()
	}
	*s = Set{}
}

// Prefetch starts loading what a lookup of member reads first.
func (s *Set) Prefetch(member []byte) {
	if s.Small() {
		s.packed().prefetch()
	} else if index := &s.large().index; index.Size() > cachedSize {
		index.PrefetchSlot(table.Hash(member))
	}
}
