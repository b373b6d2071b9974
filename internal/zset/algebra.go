package zset

import (
	"cmp"
	"iter"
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
type Operation func(operands []Operand, a Aggregate, afford func(bytes int) error) ([]Entry, error)

// workPerEntry is about the most memory that an operation takes for an entry of its result.
const workPerEntry = 128

// Union is the Operation that finds the members of any operand.
func Union(operands []Operand, a Aggregate, afford func(bytes int) error) ([]Entry, error) {
	smallestFirst(operands)
	largest := operands[len(operands)-1].Len()
	if err := afford(largest * workPerEntry); err != nil {
		return nil, err
	}
	t := newTally(largest, a)
	for _, o := range operands {
		if err := afford((len(t.entries) + o.Len()) * workPerEntry); err != nil {
			return nil, err
		}
		for e := range o.All {
			t.add(Entry{e.Member, zeroIfNaN(a.weigh(e.Score, o.Weight))})
		}
		t.flush()
	}
	slices.SortFunc(t.entries, Compare)
	return t.entries, nil
}

// Common yields the members that every operand has.
func Common(operands []Operand, a Aggregate) iter.Seq[Entry] {
	smallestFirst(operands)
	return func(yield func(Entry) bool) {
		firsts, scores := firstMentions(operands), make([]float64, len(operands))
	members:
		for e := range operands[0].All {
			scores[0] = e.Score
			e.Score = zeroIfNaN(a.weigh(e.Score, operands[0].Weight))
			for i := 1; i < len(operands); i++ {
				if firsts[i] == i {
					var found bool
					if scores[i], found = operands[i].Score(e.Member); !found {
						continue members
					}
				}
				e.Score = a.combine(e.Score, a.weigh(scores[firsts[i]], operands[i].Weight))
			}
			if !yield(e) {
				return
			}
		}
	}
}

// Intersection is the Operation that finds the Common members.
func Intersection(operands []Operand, a Aggregate, afford func(bytes int) error) ([]Entry, error) {
	smallestFirst(operands)
	if err := afford(operands[0].Len() * workPerEntry); err != nil {
		return nil, err
	}
	return slices.SortedFunc(Common(operands, a), Compare), nil
}

// Difference is the Operation that finds the members of only the first operand, with its scores.
func Difference(operands []Operand, _ Aggregate, afford func(bytes int) error) ([]Entry, error) {
	if err := afford(operands[0].Len() * workPerEntry); err != nil {
		return nil, err
	}
	entries := slices.AppendSeq(make([]Entry, 0, operands[0].Len()), operands[0].All)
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
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return struck[string(e.Member)] })
	slices.SortFunc(entries, Compare)
	return entries, nil
}
