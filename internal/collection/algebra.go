package collection

import (
	"cmp"
	"iter"
	"slices"
)

// distinct drops, in place, the sets that are empty or occur earlier.
func distinct(sets []Collection) []Collection {
	seen := map[Object]bool{}
	return slices.DeleteFunc(sets, func(s Collection) bool {
		again := seen[s.Object()]
		seen[s.Object()] = true
		return again || s.Len() == 0
	})
}

func byLen(a, b Collection) int { return cmp.Compare(a.Len(), b.Len()) }

// sift yields the members of set that are in all of the others, or in none of them.
func sift(set *Collection, others []Collection, inAll bool, yield func(Name) bool) {
members:
	for e := range set.All {
		for i := range others {
			if others[i].Has(e.Name) != inAll {
				continue members
			}
		}
		if !yield(e.Name) {
			return
		}
	}
}

// Intersection yields the members that all the sets have. It overwrites the slice,
// as Union and Difference do.
func Intersection(sets []Collection) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		if slices.SortStableFunc(sets, byLen); sets[0].Len() > 0 {
			sets := distinct(sets)
			sift(&sets[0], sets[1:], true, yield)
		}
	}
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
	for _, name := range names {
		set.Put(Entry{Name: name}, limits)
	}
	return set
}

// Union returns a new set of the members that any of the sets has.
func Union(sets []Collection, limits Limits) Collection {
	union := New(Set)
	for _, set := range distinct(sets) {
		for e := range set.All {
			union.Put(e, limits)
		}
	}
	return union
}

// Difference returns a new set of the members that only the first of the sets has.
func Difference(sets []Collection, limits Limits) Collection {
	rest, first := New(Set), sets[0]
	if first.Len() == 0 || slices.ContainsFunc(sets[1:], func(s Collection) bool { return s.Object() == first.Object() }) {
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
	if lookups/2 <= removals {
		slices.SortFunc(others, func(a, b Collection) int { return byLen(b, a) })
		sift(&first, others, false, func(name Name) bool {
			rest.Put(Entry{Name: name}, limits)
			return true
		})
		return rest
	}
	rest = Union(sets[:1], limits)
	for _, set := range others {
		for e := range set.All {
			rest.Remove(e.Name)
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
