package hll

import (
	"fmt"
	"testing"
)

func BenchmarkAddDense(b *testing.B) {
	s, items := filled(0, 100_000), itemsFrom(1)
	for b.Loop() {
		s.Add(items.next())
	}
}

func BenchmarkFillSparse(b *testing.B) {
	for _, n := range []int{10, 100, 1500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for seed := 0; b.Loop(); seed++ {
				filled(seed, n)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
		})
	}
}

func BenchmarkCountAfterAChange(b *testing.B) {
	for _, n := range []int{50, 1000, 10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := filled(0, n)
			for b.Loop() {
				s.cached |= stale
				_, _ = s.Count()
			}
		})
	}
}

func BenchmarkUnion(b *testing.B) {
	for _, c := range []struct{ sketches, items int }{{2, 50_000}, {30, 50_000}, {365, 50_000}, {30, 30}, {30, 250}, {30, 1000}, {365, 1000}} {
		sketches := make([]*Sketch, c.sketches)
		for i := range sketches {
			sketches[i] = filled(i, c.items)
		}
		b.Run(fmt.Sprintf("count/%dx%d", c.sketches, c.items), func(b *testing.B) {
			for b.Loop() {
				_, _ = unionOf(sketches...).Count()
			}
		})
		b.Run(fmt.Sprintf("merge/%dx%d", c.sketches, c.items), func(b *testing.B) {
			for b.Loop() {
				New().Merge(unionOf(sketches...))
			}
		})
	}
}
