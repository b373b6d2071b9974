package zset

import "math/rand/v2"

// At returns the entry with a rank, which must exist.
func (s *Set) At(rank int) (e Entry) {
	s.Walk(rank, rank+1, false, func(found Entry) bool {
		e = found
		return false
	})
	return e
}

// Random returns any entry of a set that is not empty.
func (s *Set) Random() Entry { return s.At(rand.IntN(s.Len())) }

// Sample visits count different entries, chosen at random. There must be so many.
func (s *Set) Sample(count int, visit func(Entry)) {
	const lookupCost = 32 // in steps of a walk
	left := s.Len()
	if count < left/lookupCost {
		for seen := make(map[int]bool, count); len(seen) < count; {
			if rank := rand.IntN(left); !seen[rank] {
				seen[rank] = true
				visit(s.At(rank))
			}
		}
		return
	}
	for e := range s.All {
		if rand.IntN(left) < count {
			visit(e)
			count--
		}
		if left--; count == 0 {
			return
		}
	}
}
