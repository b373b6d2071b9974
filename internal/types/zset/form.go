package zset

import "unsafe"

// A Set is a sorted set. The zero value is empty.
//
// Most sets are small, so it is two words rather than the four of a slice and a pointer.
type Set struct {
	data             unsafe.Pointer // to a block's first byte, or to a large
	length, capacity int32          // of the block; the length is negative for a large
}

// Small reports whether s is still one block.
func (s *Set) Small() bool { return s.length >= 0 }

// packed requires that s is Small, and large that it is not.
func (s *Set) packed() block { return unsafe.Slice((*byte)(s.data), s.capacity)[:s.length] }
func (s *Set) large() *large { return (*large)(s.data) }

func (s *Set) setPacked(b block) {
	*s = Set{unsafe.Pointer(unsafe.SliceData(b)), int32(len(b)), int32(cap(b))}
}

func (s *Set) setLarge(l *large) { *s = Set{data: unsafe.Pointer(l), length: -1} }
