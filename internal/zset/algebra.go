package zset

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A Source is what an operation reads: a Set, or anything else whose members have scores.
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

// Union returns, in order, the members that any operand has. They alias the operands,
// whose slice it reorders, as the other operations do.
func Union(operands []Operand, a Aggregate) []Entry {
	smallestFirst(operands)
	t := newTally(operands[len(operands)-1].Len(), a)
	for _, o := range operands {
		for e := range o.All {
			t.add(Entry{e.Member, zeroIfNaN(a.weigh(e.Score, o.Weight))})
		}
	}
	t.flush()
	slices.SortFunc(t.entries, Compare)
	return t.entries
}

// Common yields the members that every operand has.
func Common(operands []Operand, a Aggregate) iter.Seq[Entry] {
	smallestFirst(operands)
	return func(yield func(Entry) bool) {
	members:
		for e := range operands[0].All {
			e.Score = zeroIfNaN(a.weigh(e.Score, operands[0].Weight))
			for _, o := range operands[1:] {
				score, found := o.Score(e.Member)
				if !found {
					continue members
				}
				e.Score = a.combine(e.Score, a.weigh(score, o.Weight))
			}
			if !yield(e) {
				return
			}
		}
	}
}

// Intersection returns the Common members in order.
func Intersection(operands []Operand, a Aggregate) []Entry {
	return slices.SortedFunc(Common(operands, a), Compare)
}

// Difference returns, in order, the members that only the first operand has, with its scores.
func Difference(operands []Operand) []Entry {
	entries := slices.AppendSeq(make([]Entry, 0, operands[0].Len()), operands[0].All)
	// The others are asked for each member, unless they have fewer members to strike out.
	struck := map[string]bool{}
	for _, o := range operands[1:] {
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
	return entries
}
