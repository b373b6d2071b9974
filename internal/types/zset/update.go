package zset

// A Decider is shown the score that a member is offered, and the one that it has if it is found.
// It returns the score to give it, if any.
type Decider func(offered, old float64, found bool) (score float64, store bool)

// Update offers the entries in turn, and copies those that it stores. As Redis does, it first
// chooses the form by their number.
func (s *Set) Update(entries []Entry, limits Limits, decide Decider) {
	switch {
	case !s.Small():
	case s.Len() == 0 && len(entries) > 0:
		if x := extentOf(entries); x.within(limits) {
			s.setPacked(newBlock(headerLen + x.bytes))
		} else if !limits.allow(x.count, len(entries[0].Member), 0) {
			s.setLarge(largeOf(nil, x))
			s.large().populate(entries, decide)
			return
		}
	case !limits.allow(len(entries), 0, 0):
		s.unpack()
	}
	for _, e := range entries {
		s.update(e, limits, decide)
	}
}

func (s *Set) update(e Entry, limits Limits, decide Decider) {
	if !s.Small() {
		s.large().update(e, decide)
		return
	}
	b := s.packed()
	at, _, old, found := b.find(e.Member)
	score, store := decide(e.Score, old, found)
	switch e.Score = score; {
	case !store || found && score == old:
		return
	case found:
		b.remove(at, 1)
	case !limits.allow(s.Len()+1, len(e.Member), len(b)+e.size()):
		s.unpack()
		s.large().add(e)
		return
	}
	at, _ = b.seek(&Bound{score: score, member: e.Member})
	if need := b.lenWith(e); need > cap(b) {
		b = newBlock(need).extended(b.entries(), b.count())
	}
	b.insert(at, e.withoutNegativeZero())
	s.setPacked(b)
}

func (s *Set) unpack() {
	entries := s.Slice(0, s.Len())
	defer entries.Return()
	s.setLarge(largeOf(entries.Items, extentOf(entries.Items)))
}
