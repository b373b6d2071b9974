package cluster

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/base/hashslot"
)

// Slots is a set of hash slots. Its text is that of CLUSTER NODES: "0-5460 9000".
type Slots [hashslot.Count / 64]uint64

// AllSlots returns the set of every slot.
func AllSlots() (all Slots) {
	all.AddRange(0, hashslot.Count-1)
	return all
}

// Has reports whether the slot is in the set.
func (s *Slots) Has(slot int) bool { return s[slot>>6]&(1<<(slot&63)) != 0 }

// Add puts a slot in the set.
func (s *Slots) Add(slot int) { s[slot>>6] |= 1 << (slot & 63) }

// Remove takes a slot out of the set.
func (s *Slots) Remove(slot int) { s[slot>>6] &^= 1 << (slot & 63) }

// AddRange adds the slots from first to last, both included.
func (s *Slots) AddRange(first, last int) {
	for slot := first; slot <= last; slot++ {
		s.Add(slot)
	}
}

// Len counts the slots.
func (s *Slots) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Union returns the slots that are in either set.
func (s *Slots) Union(other *Slots) (union Slots) {
	for i := range s {
		union[i] = s[i] | other[i]
	}
	return union
}

// Minus returns the slots that are not in other.
func (s *Slots) Minus(other *Slots) (rest Slots) {
	for i := range s {
		rest[i] = s[i] &^ other[i]
	}
	return rest
}

// Common returns the slots that are in both sets.
func (s *Slots) Common(other *Slots) (common Slots) {
	for i := range s {
		common[i] = s[i] & other[i]
	}
	return common
}

// Ranges yields the first and last slot of each run, in order.
func (s *Slots) Ranges(yield func(first, last int) bool) {
	for first := s.next(0, 0); first < hashslot.Count; {
		end := s.next(first, ^uint64(0))
		if !yield(first, end-1) {
			return
		}
		first = s.next(end, 0)
	}
}

// next returns the first slot from start whose bit differs from those of skip, or hashslot.Count.
func (s *Slots) next(start int, skip uint64) int {
	for ; start < hashslot.Count; start = start&^63 + 64 {
		if word := (s[start>>6] ^ skip) >> (start & 63); word != 0 {
			return start + bits.TrailingZeros64(word)
		}
	}
	return hashslot.Count
}

// All yields each slot, in order.
func (s *Slots) All(yield func(slot int) bool) {
	for slot := s.next(0, 0); slot < hashslot.Count && yield(slot); {
		slot = s.next(slot+1, 0)
	}
}

func (s *Slots) String() string {
	var runs []string
	for first, last := range s.Ranges {
		if first == last {
			runs = append(runs, strconv.Itoa(first))
		} else {
			runs = append(runs, fmt.Sprint(first, "-", last))
		}
	}
	return strings.Join(runs, " ")
}

// MarshalText implements encoding.TextMarshaler. Its receiver is a value, so that any field is encoded this way.
func (s Slots) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. The runs must be in order.
func (s *Slots) UnmarshalText(text []byte) error {
	var parsed Slots
	previous := -1
	for run := range strings.FieldsSeq(string(text)) {
		from, to, isRange := strings.Cut(run, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first <= previous || last < first || last >= hashslot.Count {
			return fmt.Errorf("invalid slots %.40q", run)
		}
		parsed.AddRange(first, last)
		previous = last
	}
	*s = parsed
	return nil
}
