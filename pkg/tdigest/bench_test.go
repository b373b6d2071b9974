package tdigest

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func BenchmarkAdd(b *testing.B) {
	for _, distinct := range []int{1, 30, 1_000_000} {
		b.Run(strconv.Itoa(distinct), func(b *testing.B) {
			d := digestOf(b, 100)
			for b.Loop() {
				_ = d.Add(float64(rand.IntN(distinct)))
			}
		})
	}
}
