package collection

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"
)

// distinct drops, in place, the sets that are empty or occur earlier.
func distinct(sets []Collection) []Collection {
	seen := map[unsafe.Pointer]bool{}
	return slices.DeleteFunc(sets, func(s Collection) bool {
		again := seen[s.address()]
		seen[s.address()] = true
		return again || s.Len() == 0
	})
}

func (c *Collection) address() unsafe.Pointer {
	if c.large != nil {
		return unsafe.Pointer(c.large)
	}
	return unsafe.Pointer(&c.packed[0])
}

func byLen(a, b Collection) int { return cmp.Compare(a.Len(), b.Len()) }

// mergeable reports whether walking two sets side by side beats looking up the first's members.
func mergeable(a, b *Collection) bool {
	const lookupCost = 8
	return a.integers() && b.integers() && a.Len()+b.Len() <= maxPackedEntries && b.Len() < lookupCost*a.Len()
}

func (c *Collection) integers() bool { return c.large == nil && c.packed.form().integers() }

// sift yields the members of set that are in both it and each of the others, or onlyFirst.
func sift(set Collection, others []Collection, part int) iter.Seq[Name] {
	for ; len(others) > 0 && mergeable(&set, &others[0]); others = others[1:] {
		set.packed = merge(set.packed, others[0].packed, part)
	}
	return func(yield func(Name) bool) {
	members:
		for name := range set.Names {
			for i := range others {
				if others[i].Has(name) != (part == both) {
					continue members
				}
			}
			if !yield(name) {
				return
			}
		}
	}
}

// Intersection yields the members that all the sets have. It overwrites the slice,
// as the other operations do.
func Intersection(sets []Collection) iter.Seq[Name] {
	slices.SortStableFunc(sets, byLen)
	least := sets[0]
	if least.Len() == 0 {
		return sift(least, nil, both)
	}
	return sift(least, distinct(sets)[1:], both)
}

// SetOf returns a set of the names, in their order unless all are integers.
func SetOf(names []Name, limits Limits) Collection {
	set := New(Set)
	if len(names) > 0 {
		text := slices.IndexFunc(names, func(n Name) bool {
			_, integer := n.integer()
			return !integer
		})
		set.Expect(len(names), names[max(text, 0)], limits)
	}
	set.putAll(names, limits)
	return set
}

// tooMany reports whether no packed set can have so many members.
func (l Limits) tooMany(members int) bool { return members > max(l.Entries, l.Integers) }

// putAll fills an empty set with different names.
func (c *Collection) putAll(names []Name, limits Limits) {
	if limits.tooMany(len(names)) {
		*c = Collection{large: largeSetFor(names)}
	}
	var x index
	for _, name := range names {
		c.put(&Entry{Name: name}, limits, &x)
	}
}

// Union returns a new set of the members that any of the sets has. It may share memory
// with one of them, so release its Object unless that is kept.
func Union(sets []Collection, limits Limits) Collection {
	union := Filler{Collection: New(Set)}
	if sets = distinct(sets); len(sets) == 0 {
		return union.Collection
	}
	if base := slices.MaxFunc(sets, byLen); limits.tooMany(base.Len()) {
		union.Collection, _ = Open(base.Object().Clone())
		sets = slices.DeleteFunc(sets, func(s Collection) bool { return s.address() == base.address() })
	}
	for _, set := range sets {
		if mergeable(&set, &union.Collection) {
			union.packed = merge(set.packed, union.packed, onlyFirst|both|onlySecond)
			union.Expect(union.Len(), Name{}, limits)
			continue
		}
		for name := range set.Names {
			union.Put(Entry{Name: name}, limits)
		}
	}
	return union.Collection
}

// Difference is like Union, for the members that only the first of the sets has.
func Difference(sets []Collection, limits Limits) Collection {
	rest, first := New(Set), sets[0]
	if first.Len() == 0 || slices.ContainsFunc(sets[1:], func(s Collection) bool { return s.address() == first.address() }) {
		return rest
	}
	// Either each member is looked up in the others, or theirs are taken out of a copy.
	lookups, removals := 0, 0
	for _, set := range sets {
		if set.Len() > 0 {
			lookups, removals = lookups+first.Len(), removals+set.Len()
		}
	}
	others := distinct(sets[1:])
	// The copy of a large set is next to free, but suits only a result that is large too.
	if staysLarge := limits.tooMany(2*first.Len() - removals); lookups/2 <= removals && !staysLarge {
		slices.SortFunc(others, func(a, b Collection) int { return byLen(b, a) })
		rest.putAll(slices.AppendSeq(make([]Name, 0, min(first.Len(), 512)), sift(first, others, onlyFirst)), limits)
		return rest
	}
	rest = Union(sets[:1], limits)
	for _, set := range others {
		for name := range set.Names {
			rest.Remove(name)
		}
	}
	return rest
}

// UnionSize returns about the most memory that Union takes.
func UnionSize(sets []Collection) (size int) {
	const overhead = 16 // of an entry in a table, over one that is packed
	for _, set := range distinct(slices.Clone(sets)) {
		size += set.Object().Size()
		if set.large == nil {
			size += set.Len() * overhead
		}
	}
	return size
}
