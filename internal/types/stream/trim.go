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
	if policy == KeepRefs {
		return true, false
	}
	for p := (position{}); s.groups.at(p) != nil; p = s.groups.next(p) {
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
	before := s.length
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
		for i := range n.len() {
			if n.isDeleted(i) {
				continue
			}
			id := n.id(i)
			if !t.covers(id, s.length-1) {
				break
			}
			if allowed, _ := s.PrepareRemoval(id, t.Policy); allowed {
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
