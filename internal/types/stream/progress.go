package stream

import "math"

// OneMore adds one to a counter, which stays at its limit once XSETID or XNACK FATAL has put it there.
// The log could not replay one that had wrapped.
func OneMore(count int64) int64 { return min(count, math.MaxInt64-1) + 1 }

// Advance moves the group on to the next entry of its stream, which has the given ID.
func (g GroupEditor) Advance(id ID) {
	s := g.Stream
	if g.Read != Unknown && !g.LastID.Before(s.firstID) && !s.deletedFrom(g.LastID) {
		g.Read = OneMore(g.Read)
	} else if s.Added != 0 {
		g.Read = s.addedUpTo(id)
	}
	g.LastID = id
}

// Lag returns how many entries have yet to be delivered to a group, if the counters can tell.
func (s *Stream) Lag(g *Group) (lag int64, known bool) {
	switch {
	case s.Added == 0 || s.length == 0:
		return 0, true
	case g.LastID.Before(s.firstID) && s.MaxDeletedID.Before(s.firstID):
		return int64(s.length), true
	case g.Read != Unknown && !s.deletedFrom(g.LastID):
		return s.Added - g.Read, true
	}
	read := s.addedUpTo(g.LastID)
	return s.Added - read, read != Unknown
}

// deletedFrom reports whether Delete has left a gap at id or after it.
func (s *Stream) deletedFrom(id ID) bool {
	return s.length > 0 && s.MaxDeletedID != ID{} && !s.MaxDeletedID.Before(id)
}

// addedUpTo counts the entries that were ever added up to id. That is Unknown except at the ends of the stream.
func (s *Stream) addedUpTo(id ID) int64 {
	trimmed := s.Added - int64(s.length)
	switch {
	case s.Added == 0, s.length == 0 && !s.LastID.Before(id):
		return s.Added
	case id != ID{} && id.Before(s.MaxDeletedID), s.LastID.Before(id):
		return Unknown
	case id == s.LastID:
		return s.Added
	case s.deletedFrom(s.firstID):
		return Unknown
	case id.Before(s.firstID):
		return trimmed
	case id == s.firstID:
		return trimmed + 1
	}
	return Unknown
}
