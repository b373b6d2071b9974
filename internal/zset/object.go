package zset

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/simd"
	"github.com/bitloom/bitloom/internal/table"
)

// Footprint returns about the most memory that the entries take in a set.
func Footprint(entries []Entry) (size int) {
	const overhead = 40
	for _, e := range entries {
		size += overhead + 2*len(e.Member)
	}
	return size
}

// TypeName returns what TYPE calls a sorted set.
func (*Set) TypeName() string { return "zset" }

// Small reports whether s is still one block.
func (s *Set) Small() bool { return s.large == nil }

// Encoding returns Redis's name for the form.
func (s *Set) Encoding() string {
	if s.Small() {
		return "listpack"
	}
	return "skiplist"
}

// Size implements table.Object.
func (s *Set) Size() int {
	size := int(unsafe.Sizeof(*s)) + cap(s.packed)
	if l := s.large; l != nil {
		size += int(unsafe.Sizeof(*l)) + l.size + l.index.Size()
	}
	return size
}

// Clone implements table.Object.
func (s *Set) Clone() table.Object {
	l := s.large
	if l == nil {
		return &Set{packed: slices.Clone(s.packed)}
	}
	return &Set{large: &large{l.index.Clone(), tree{l.root, l.size, l.owner.Fork()}}}
}

// Release implements table.Object.
func (s *Set) Release() {
	if s.large != nil {
		s.large.index.Clear()
		s.large.owner.Leave()
	}
	*s = Set{}
}

// Prefetch starts loading what a lookup of member reads first.
func (s *Set) Prefetch(member []byte) {
	const cacheLine, lines, cachedSize = 64, 4, 256 << 10
	for at := 0; at < min(len(s.packed), lines*cacheLine); at += cacheLine {
		simd.Prefetch(&s.packed[at])
	}
	if s.large != nil && s.large.index.Size() > cachedSize {
		s.large.index.PrefetchSlot(table.Hash(member))
	}
}
