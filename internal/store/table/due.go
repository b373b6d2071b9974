package table

// Schedule makes Overdue report the key of e, an edited entry with an Object, once
// the given time has come. It replaces any earlier request, and may add to the Size.
func (t *Table) Schedule(e Entry, when int64) {
	before, i := e.segment.boxesSize(), e.record().index()
	t.countDue(e.segment.box(i).object, e.segment.dueOf(i), when)
	e.segment.setDue(i, when)
	t.size += e.segment.boxesSize() - before
	t.wakeBy(e.segment, when)
}

// Reschedule is Schedule for an entry that is scheduled already, and reports whether it was.
func (t *Table) Reschedule(e Entry, when int64) bool {
	dues, place := e.segment.dues, e.record().index().place()
	if place >= len(dues) || dues[place] == 0 || when < dues[place] {
		return false
	}
	dues[place] = when
	return true
}

// ExpiringInParts returns the number of scheduled objects that have parts that expire.
func (t *Table) ExpiringInParts() int { return t.inParts }

// countDue accompanies each change of an object's scheduled time.
func (t *Table) countDue(object Object, was, when int64) {
	if (was == 0) == (when == 0) {
		return
	}
	expiry := object.Type().Expiry
	if hasParts := expiry != nil && expiry.Command != ""; hasParts && was == 0 {
		t.inParts++
	} else if hasParts {
		t.inParts--
	}
}

func (t *Table) wakeBy(s *segment, when int64) {
	if when = min(when, never-1); when != 0 && when < s.due {
		s.due, t.due = when, min(t.due, when)
	}
}

// Overdue appends the keys of one segment whose expiry or scheduled time is before
// now. It appends none only if the table has none. The caller must delete the
// expired ones; a scheduled time is reported once.
func (t *Table) Overdue(now int64, keys [][]byte) [][]byte { return t.overdue(now, 0, keys) }

// Scheduled is Overdue for a caller that may not delete expired keys. It leaves them
// out, and they are overdue again after the later time.
func (t *Table) Scheduled(now, later int64) [][]byte { return t.overdue(now, later, nil) }

func (t *Table) overdue(now, later int64, keys [][]byte) [][]byte {
	if t.count == 0 || t.due >= now {
		return keys
	}
	due, known := int64(never), len(keys)
	for remaining := len(t.directory); remaining > 0; {
		s := t.segmentOf(t.sweep)
		if s.due < now {
			s = t.own(t.sweep)
			keys = t.overdueIn(s, now, later, keys)
		}
		due = min(due, s.due)
		remaining -= 1 << (t.depth - s.depth)
		t.sweep = s.nextHash(t.sweep)
		if len(keys) > known {
			return keys
		}
	}
	t.due = due
	return keys
}

func (t *Table) overdueIn(s *segment, now, later int64, keys [][]byte) [][]byte {
	s.due = never
	passed := func(when int64) bool {
		if when >= now {
			s.due = min(s.due, when, never-1)
		}
		return when != 0 && when < now
	}
	for e := range s.entries {
		r := e.record()
		overdue := passed(e.Expiry())
		if overdue && later != 0 {
			s.due = min(s.due, later)
			continue
		}
		if r.hasObject() && passed(s.dueOf(r.index())) {
			t.Schedule(e, 0)
			overdue = true
		}
		if overdue {
			keys = append(keys, e.Key())
		}
	}
	return keys
}
