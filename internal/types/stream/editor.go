package stream

// A GroupEditor is a Group that may be changed, until the groups of its stream are added to or removed from.
type GroupEditor struct {
	*Group
	Stream *Stream
}

// EditGroup returns a group for changing. Its Group is nil if there is none.
func (s *Stream) EditGroup(called []byte) GroupEditor {
	return GroupEditor{s.groups.edit(&s.ledger, nameView(called)), s}
}

// AddGroup adds a group that the stream lacks.
func (s *Stream) AddGroup(called []byte, lastID ID, read int64) GroupEditor {
	s.bytes += len(called)
	return GroupEditor{s.groups.insert(&s.ledger, name(called), Group{LastID: lastID, Read: read}), s}
}

// RemoveGroup reports whether there was such a group.
func (s *Stream) RemoveGroup(called []byte) bool {
	p, found := s.groups.search(nameView(called))
	if found {
		s.bytes -= len(called) + s.groups.at(p).value.size()
		s.groups.removeAt(&s.ledger, p)
	}
	return found
}

// Join returns a consumer that is valid until consumers are next added or removed, and notes that it has
// been seen. It creates one that is missing.
func (g GroupEditor) Join(called []byte, now int64) (c *Consumer, created bool) {
	if c = g.consumers.edit(&g.Stream.ledger, nameView(called)); c != nil {
		c.Seen = now
		return c, false
	}
	own := string(called)
	g.Stream.bytes += len(own)
	return g.consumers.insert(&g.Stream.ledger, name(own), Consumer{Name: own, Seen: now, Active: Never}), true
}

// RemoveConsumer drops a consumer with its pending entries, and counts those.
func (g GroupEditor) RemoveConsumer(called []byte) (dropped int, found bool) {
	c := g.consumers.edit(&g.Stream.ledger, nameView(called))
	if c == nil {
		return 0, false
	}
	for ; c.pending.count > 0; dropped++ {
		g.Ack(c.pending.at(c.pending.last()).key)
	}
	g.Stream.bytes -= c.size()
	g.consumers.remove(&g.Stream.ledger, nameView(called))
	return dropped, true
}

// SetPending records a delivery, in place of any earlier one. Unless that is Released, its Consumer must
// be the Name of one.
func (g GroupEditor) SetPending(id ID, d Delivery) {
	l := &g.Stream.ledger
	p := g.pending.edit(l, id)
	if p == nil {
		p = g.pending.insert(l, id, pending{})
	} else {
		g.unlink(id, p)
	}
	g.turns++
	*p = pending{d, g.turns}
	g.queue.insert(l, p.turn(), id)
	if d.Released {
		g.released++
	} else {
		g.consumers.edit(l, name(d.Consumer)).pending.insert(l, id, struct{}{})
	}
}

// Ack ends the delivery of an entry, and reports whether it was pending.
func (g GroupEditor) Ack(id ID) bool {
	p, found := g.pending.search(id)
	if found {
		g.unlink(id, &g.pending.at(p).value)
		g.pending.removeAt(&g.Stream.ledger, p)
	}
	return found
}

// unlink takes a pending entry out of the queue, and away from its consumer.
func (g GroupEditor) unlink(id ID, p *pending) {
	l := &g.Stream.ledger
	if g.queue.remove(l, p.turn()); p.Released {
		g.released--
	} else {
		g.consumers.edit(l, name(p.Consumer)).pending.remove(l, id)
	}
}
