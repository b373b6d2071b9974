package table

// Census visits the objects of the segment at a cursor, which starts at zero, and returns
// the next cursor or zero. It also returns what the segment holds besides them. It reads
// no record, so keys with packed values cost it nothing.
func (t *Table) Census(cursor uint64, visit func(Object)) (next uint64, packed int) {
	if t.count == 0 {
		return 0, 0
	}
	s := t.segmentOf(cursor)
	packed = s.size() + len(t.span(cursor, s.depth))*pointerSize
	for i := range s.boxes {
		switch object := s.boxes[i].object.(type) {
		case nil:
		case longKey:
			packed += object.Size()
		default:
			visit(object)
		}
	}
	return s.nextHash(cursor), packed
}
