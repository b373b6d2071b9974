package zset

import (
	"cmp"
	"math"
	"slices"
)

// A Source is what an operation reads: a Set, or anything else whose members have scores.
// Sources must be comparable.
type Source interface {
	Len() int
	Score(member []byte) (score float64, found bool)
	// All yields entries that stay valid while the source does not change.
	All(yield func(Entry) bool)
}

// An Operand is a source, and the factor for its scores.
type Operand struct {
	Source
	Weight float64
}

// An Aggregate says how the weighted scores of one member combine.
type Aggregate uint8

// The aggregates. Count is Sum with every score taken as one.
const (
	Sum Aggregate = iota
	Min
	Max
	Count
)

func (a Aggregate) weigh(score, weight float64) float64 {
	if a == Count {
		return weight
	}
	return float64(score * weight) // the conversion keeps it from being fused with a sum
}

func (a Aggregate) combine(total, score float64) float64 {
	switch {
	case a == Sum || a == Count:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	}
	return total
}

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// smallestFirst gives the order in which Redis adds scores up, on which their rounding depends.
func smallestFirst(operands []Operand) {
	slices.SortStableFunc(operands, func(a, b Operand) int { return cmp.Compare(a.Len(), b.Len()) })
}

// firstMentions returns, for each operand, the index of the first that has the same source.
func firstMentions(operands []Operand) []int {
	firsts, bySource := make([]int, len(operands)), map[Source]int{}
	for i, o := range slices.Backward(operands) {
		bySource[o.Source] = i
	}
	for i, o := range operands {
		firsts[i] = bySource[o.Source]
	}
	return firsts
}

// An Operation returns entries in order. They alias the operands, whose slice it may reorder.
// It stops with the error of afford, which it asks before it takes so many bytes for its work.
type Operation func(operands []Operand, a Aggregate, afford func(bytes int) error) (Entries, error)

// workPerEntry is about the most memory that an operation takes for an entry of its result.
const workPerEntry = 128

// Union is the Operation that finds the members of any operand.
func Union(operands []Operand, a Aggregate, afford func(bytes int) error) (Entries, error) {
	smallestFirst(operands)
	expected := operands[len(operands)-1].Len()
	if err := afford(expected * workPerEntry); err != nil {
		return Entries{}, err
	}
	if len(operands) > 1 {
		expected += operands[len(operands)-2].Len()
	}
	t := newTally(expected, a)
	defer t.release()
	for _, o := range operands {
		if err := afford((len(t.entries.Items) + o.Len()) * workPerEntry); err != nil {
			return Entries{}, err
		}
		for e := range o.All {
			t.add(Entry{e.Member, zeroIfNaN(a.weigh(e.Score, o.Weight))})
		}
		t.flush()
	}
	result := t.entries
	t.entries = Entries{}
	sortEntries(result.Items)
	return result, nil
}

// Common yields the members that every operand has.
func Common(operands []Operand, a Aggregate, yield func(Entry) bool) {
	smallestFirst(operands)
	firsts, scores := firstMentions(operands), make([]float64, len(operands))
	operands[0].All(func(e Entry) bool {
		scores[0] = e.Score
		e.Score = zeroIfNaN(a.weigh(e.Score, operands[0].Weight))
		for i := 1; i < len(operands); i++ {
			if firsts[i] == i {
				var found bool
				if scores[i], found = operands[i].Score(e.Member); !found {
					return true
				}
			}
			e.Score = a.combine(e.Score, a.weigh(scores[firsts[i]], operands[i].Weight))
		}
		return yield(e)
	})
}

// Intersection is the Operation that finds the Common members.
func Intersection(operands []Operand, a Aggregate, afford func(bytes int) error) (Entries, error) {
	smallestFirst(operands)
	if err := afford(operands[0].Len() * workPerEntry); err != nil {
		return Entries{}, err
	}
	result := Borrow(operands[0].Len())
	Common(operands, a, func(e Entry) bool {
		result.Items = append(result.Items, e)
		return true
	})
	sortEntries(result.Items)
	return result, nil
}

// Difference is the Operation that finds the members of only the first operand, with its scores.
func Difference(operands []Operand, _ Aggregate, afford func(bytes int) error) (Entries, error) {
	if err := afford(operands[0].Len() * workPerEntry); err != nil {
		return Entries{}, err
	}
	result := Borrow(operands[0].Len())
	entries := slices.AppendSeq(result.Items, operands[0].All)
	// The others are asked for each member, unless they have fewer members to strike out.
	struck, firsts := map[string]bool{}, firstMentions(operands[1:])
	for i, o := range operands[1:] {
		if firsts[i] != i {
			continue
		}
		if o.Len() >= len(entries)/2 {
			entries = slices.DeleteFunc(entries, func(e Entry) bool {
				_, found := o.Score(e.Member)
				return found
			})
			continue
		}
		for e := range o.All {
			if _, found := operands[0].Score(e.Member); found {
				struck[string(e.Member)] = true
			}
		}
	}
	result.Items = slices.DeleteFunc(entries, func(e Entry) bool { return struck[string(e.Member)] })
	sortEntries(result.Items)
	return result, nil
}
