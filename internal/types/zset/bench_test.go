package zset

import (
	"math/rand/v2"
	"testing"
)

// board returns a set that was filled one member at a time, with scores at random.
func board(members int) (*Set, []Entry) {
	s, entries := new(Set), numbered(members)
	for i := range entries {
		entries[i].Score = float64(rand.IntN(1_000_000))
		s.Put(entries[i], usual)
	}
	return s, entries
}

func BenchmarkPut(b *testing.B) {
	s, entries := board(1_000_000)
	size := s.Size()
	for b.Loop() {
		s.Put(Entry{entries[rand.IntN(len(entries))].Member, float64(rand.IntN(1_000_000))}, usual)
	}
	b.ReportMetric(float64(size)/float64(s.Len()), "B/member")
}

func BenchmarkUnion(b *testing.B) {
	first, _ := board(1_000_000)
	second, _ := board(1_000_000)
	for b.Loop() {
		Of(compute(b, Union, []Operand{{first, 1}, {second, 1}}), usual)
	}
}
