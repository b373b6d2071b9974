package bitmap

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/benchtest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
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
	for _, length := range []int{4, 1000, 20_000} {
		first, second := FromBytes(bytes.Repeat([]byte("a"), length)), FromBytes(bytes.Repeat([]byte("n"), length))
		for _, op := range []Op{And, Diff, One, Not} {
			benchtest.Each(b, fmt.Sprint(length, "/", op), 1, func(int) { Combine(op, first, second).Release() })
		}
	}
}

func BenchmarkCalls(b *testing.B) {
	query, err := ParseQuery("OR", 7)
	require.NoError(b, err)
	eachShare(b, func(b *testing.B, share float64) {
		b.Helper()
		var week Group
		for i := range 7 {
			week.Bitmaps = append(week.Bitmaps, day(i, share))
		}
		first := week.Bitmaps[0]
		plain := first.AppendRange(nil, 0, first.Len())
		benchtest.Each(b, "Find", 1, func(int) { first.Find(true, rand.IntN(users), users) })
		benchtest.Each(b, "Field", 1, func(int) { first.Field(rand.Uint32N(users), 31) })
		benchtest.Each(b, "Clone", 1, func(int) { first.Clone().Release() })
		benchtest.Each(b, "FromBytes", 1, func(int) { FromBytes(plain).Release() })
		benchtest.Each(b, "AppendRange", 1, func(int) { first.AppendRange(plain[:0], 0, len(plain)) })
		benchtest.Each(b, "Count7", 1, func(int) { week.Count(query) })
		benchtest.Each(b, "Retention7", 1, func(int) { week.Retention() })
		benchtest.Each(b, "Frequency7", 1, func(int) { week.Frequency() })
	})
}

func BenchmarkCombineWarm(b *testing.B) {
	for _, percent := range []int{2, 5, 10} {
		day := percentFull(seeded.Rand(b), 100_000_000/8, percent)
		days := make([]*Bitmap, 30)
		for i := range days {
			days[i] = FromBytes(day)
			repack(days[i])
		}
		b.Run(fmt.Sprint(percent, "%"), func(b *testing.B) {
			for b.Loop() {
				Combine(Or, days...).Release()
			}
		})
	}
}
