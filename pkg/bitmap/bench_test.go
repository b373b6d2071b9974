package bitmap

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const users = 100_000_000

// day returns a bitmap of users in which about the given share is set.
func day(seed int, share float64) *Bitmap {
	if share == 0.5 {
		p := make([]byte, users/8)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(p)
		return FromBytes(p)
	}
	b := scattered(rand.New(rand.NewPCG(uint64(seed), 0)), int(share*users), users)
	repack(b)
	return b
}

func eachShare(b *testing.B, bench func(b *testing.B, share float64)) {
	b.Helper()
	for _, share := range []float64{0.0001, 0.01, 0.5} {
		b.Run(fmt.Sprintf("%g%%", 100*share), func(b *testing.B) { bench(b, share) })
	}
}

func BenchmarkSet(b *testing.B) {
	bitmap := day(0, 0.5)
	for b.Loop() {
		bitmap.Set(rand.Uint32N(users), true)
	}
}

func BenchmarkGet(b *testing.B) {
	eachShare(b, func(b *testing.B, share float64) {
		b.Helper()
		bitmap := day(0, share)
		for b.Loop() {
			bitmap.Get(rand.Uint32N(users))
		}
	})
}

func BenchmarkCountRange(b *testing.B) {
	bitmap := day(0, 0.5)
	for b.Loop() {
		bitmap.CountRange(rand.IntN(users/2), users-rand.IntN(users/2))
	}
}

func BenchmarkCombine(b *testing.B) {
	eachShare(b, func(b *testing.B, share float64) {
		b.Helper()
		days := make([]*Bitmap, 30)
		for i := range days {
			days[i] = day(i, share)
		}
		for _, job := range []struct {
			name    string
			op      Op
			sources int
		}{{"And2", And, 2}, {"Or2", Or, 2}, {"And7", And, 7}, {"Or30", Or, 30}, {"One30", One, 30}} {
			b.Run(job.name, func(b *testing.B) {
				for b.Loop() {
					Combine(job.op, days[:job.sources]...).Release()
				}
			})
		}
	})
}

func BenchmarkCombineShort(b *testing.B) {
	first, second := FromBytes([]byte("abcd")), FromBytes([]byte("efgh"))
	for b.Loop() {
		Combine(And, first, second)
	}
}
