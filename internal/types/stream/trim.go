package stream

// A Policy says what the removal of an entry does about the groups that refer to it.
type Policy uint8

// The policies.
const (
	// KeepRefs leaves the entry pending.
	KeepRefs Policy = iota
	// DeleteRefs acknowledges it in every group.
	DeleteRefs
	// OnlyAcked spares an entry that some group has yet to read or to acknowledge.
	OnlyAcked
)

// PrepareRemoval applies a policy to an entry that is to go. It reports whether the entry may go,
// and whether any group has changed.
func (s *Stream) PrepareRemoval(id ID, policy Policy) (allowed, changed bool) {
	return s.prepareRemoval(id, policy, s.concerned(make([]position, 0, fewGroups), Range{id, id}, policy))
}

// fewGroups fit on the stack.
const fewGroups = 16

// concerned appends the groups that a policy must consult about the entries of a range.
func (s *Stream) concerned(groups []position, r Range, policy Policy) []position {
	for p := (position{}); policy != KeepRefs && s.groups.at(p) != nil; p = s.groups.next(p) {
		g := &s.groups.at(p).value
		if _, pending := g.FirstPending(r); pending || policy == OnlyAcked && g.LastID.Before(r.Last) {
			groups = append(groups, p)
		}
	}
	return groups
}

func (s *Stream) prepareRemoval(id ID, policy Policy, groups []position) (allowed, changed bool) {
	for _, p := range groups {
		g := &s.groups.at(p).value
		switch _, pending := g.Pending(id); {
		case policy == OnlyAcked && (pending || g.LastID.Before(id)):
			return false, false
		case pending:
			changed = GroupEditor{s.groups.editAt(&s.ledger, p), s}.Ack(id)
		}
	}
	return true, changed
}

// A Trim removes the first entries: those before MinID if it is ByID, and otherwise all but MaxLen.
type Trim struct {
	ByID   bool
	MinID  ID
	MaxLen int
	// Approximate removes only whole nodes, if the policy is KeepRefs.
	Approximate bool
	// Limit, unless it is zero, stops the work at a node that could take the count past it.
	Limit  int
	Policy Policy
}

// covers reports whether the Trim reaches an entry, given how many would be left without it.
func (t *Trim) covers(id ID, left int) bool {
	if t.ByID {
		return id.Before(t.MinID)
	}
	return left >= t.MaxLen
}

// Trim counts the entries that it removes, and returns an ID that no other entry separates from the last of them.
func (s *Stream) Trim(t Trim) (removed int, reached ID) {
	before, groups := s.length, make([]position, 0, fewGroups)
	for p := (position{}); s.nodes.at(p) != nil && (t.ByID || s.length > t.MaxLen); {
		n := &s.nodes.at(p).value
		if t.Limit > 0 && before-s.length+int(n.live) > t.Limit {
			break
		}
		whole := t.covers(n.lastID(), s.length-int(n.live))
		if whole && t.Policy == KeepRefs {
			reached = n.lastID()
			p = s.removeNode(p)
			continue
		}
		if t.Approximate && t.Policy == KeepRefs {
			break
		}
		n = s.nodes.editAt(&s.ledger, p)
		groups = s.concerned(groups[:0], Range{n.base, n.lastID()}, t.Policy)
		for i := range n.len() {
			if n.isDeleted(i) {
				continue
			}
			id := n.id(i)
			if !t.covers(id, s.length-1) {
				break
			}
			if allowed, _ := s.prepareRemoval(id, t.Policy, groups); allowed {
				n.delete(&s.ledger, i)
				s.length--
				reached = id
			}
		}
		if !whole {
			break
		}
		if n.live == 0 {
			p = s.removeNode(p)
		} else {
			p = s.nodes.next(p)
		}
	}
	if s.length < before {
		s.firstID = s.firstIn(Range{s.firstID, MaxID})
	}
	return before - s.length, reached
}
