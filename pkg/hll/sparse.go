package hll

import "slices"

// joinSteps is how far joining looks after a change. Which runs get joined shows in
// the serialized form and decides when a sketch turns dense, so it is as in Redis.
const joinSteps = 5

// addSparse raises a register to rank and reports whether it was lower.
func (s *Sketch) addSparse(register int, rank uint8) bool {
	_, changed := s.raiseSparse(s.freshIndex().near(register), register, rank)
	return changed
}

// raiseSparse is addSparse with a search that starts at from, which must not be past
// the register. Unless s turned dense, it returns another such cursor, close by.
func (s *Sketch) raiseSparse(from cursor, register int, rank uint8) (near cursor, changed bool) {
	at := from.seek(s.body, register)
	run := runAt(s.body, at.offset)
	if rank <= run.Rank {
		return at, false
	}
	pieces := appendRun(make([]byte, 0, 5), run.Rank, register-at.first)
	pieces = appendRun(pieces, rank, 1)
	pieces = appendRun(pieces, run.Rank, at.first+run.Span-register-1)
	growth := len(pieces) - run.Bytes
	if rank > maxSparseRank || growth > 0 && s.Len()+growth > int(s.sparseLimit) {
		s.MakeDense()
		return cursor{}, s.raiseDense(register, rank)
	}
	s.replace(at, run.Bytes, pieces)
	s.raised(run.Rank, rank)
	if mayJoin(s.body, at.offset) {
		at = at.back(s.body)
		s.join(at)
	}
	return at, true
}

// mayJoin is false, as it mostly is, if no two bytes near offset look like runs of one rank.
func mayJoin(body []byte, offset int) bool {
	near := body[max(offset-1, 0):min(offset+2*joinSteps, len(body))]
	for i := 1; i < len(near); i++ {
		if near[i-1]^near[i]|^near[i]&rankTag < maxRankSpan {
			return true
		}
	}
	return false
}

// join makes one run of neighbours with the same rank, in a few steps from at.
func (s *Sketch) join(at cursor) {
	for range joinSteps {
		run := runAt(s.body, at.offset)
		next := at.past(run)
		if next.offset == len(s.body) {
			return
		}
		// Both are of one rank if they differ only in their spans, and are not zeros.
		if a, b := s.body[at.offset], s.body[next.offset]; a^b < maxRankSpan && run.Rank > 0 {
			if span := run.Span + runAt(s.body, next.offset).Span; span <= maxRankSpan {
				s.replace(at, 2, appendRun(make([]byte, 0, 1), run.Rank, span))
				continue
			}
		}
		at = next
	}
}

// replace swaps n bytes of runs for others that cover the same registers.
func (s *Sketch) replace(at cursor, n int, runs []byte) {
	s.body = slices.Replace(s.body, at.offset, at.offset+n, runs...)
	if s.summary != nil {
		s.summary.index.replaced(at, n, len(runs))
	}
}
