package bloom

// Len returns the number of items that were reported as new when added.
func (f *Filter) Len() int {
	n := 0
	for i := range f.links {
		n += f.links[i].items
	}
	return n
}

// Capacity returns the Len at which f next has to grow.
func (f *Filter) Capacity() int {
	n := 0
	for i := range f.links {
		n += f.links[i].capacity
	}
	return n
}

// Expansion returns the factor by which f grows, or zero if it does not.
func (f *Filter) Expansion() int {
	if f.nonScaling {
		return 0
	}
	return int(f.expansion)
}

// LinkInfo describes one link of a filter.
type LinkInfo struct {
	Bits      int
	Hashes    int
	Items     int
	Capacity  int
	ErrorRate float64
}

// Links describes the links of f, oldest first.
func (f *Filter) Links() []LinkInfo {
	infos := make([]LinkInfo, len(f.links))
	for i, l := range f.links {
		infos[i] = LinkInfo{Bits: int(l.bits), Hashes: l.hashes, Items: l.items, Capacity: l.capacity, ErrorRate: l.errorRate}
	}
	return infos
}
