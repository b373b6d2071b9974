package bitmap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// randomDays returns bitmaps in which each of so many ids has the same chance.
func randomDays(n, ids int, share float64) (days []*Bitmap) {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	if share < 0.01 {
		for range n {
			days = append(days, scattered(r, int(share*float64(ids)), ids))
		}
	} else {
		noise := scattered(r, int(-math.Log(1-share)*float64(2*ids)), 2*ids)
		plain := noise.AppendRange(nil, 0, noise.Len())
		for range n {
			days = append(days, FromBytes(plain[r.IntN(len(plain)-ids/8):][:ids/8]))
		}
	}
	for _, day := range days {
		repack(day)
	}
	return days
}

func benchSweep[T any](b *testing.B, name string, s Sweep[T]) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			s.Run()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*s.Work()), "ns/pass")
	})
}

func BenchmarkSweeps(b *testing.B) {
	for _, data := range []struct {
		days, ids int
		share     float64
	}{
		{364, 2 * pageBits, 0.25}, {364, 2 * pageBits, 0.05}, {364, 2 * pageBits, 0.01}, {364, 2 * pageBits, 0.001},
		{364, users, 0.00001}, {3652, math.MaxInt32, 0.0000001}, {3652, 20_000, 0.1}, {28, 1000, 0.1},
	} {
		b.Run(fmt.Sprintf("%dx%dx%g", data.days, data.ids, data.share), func(b *testing.B) {
			daily := Timeline{Days: randomDays(data.days, data.ids, data.share)}
			weekly, split := daily, daily
			weekly.By, split.Split = []int{7}, randomDays(200, data.ids, min(0.005, 5*data.share))
			benchSweep(b, "Series1", daily.Series(1))
			benchSweep(b, "Series30", daily.Series(30))
			benchSweep(b, "Series180", daily.Series(180))
			benchSweep(b, "Series30Split200", split.Series(30))
			benchSweep(b, "Lifecycle", daily.Lifecycle())
			benchSweep(b, "CohortsWeekly", weekly.Cohorts(math.MaxInt, CohortOptions{}))
			benchSweep(b, "CohortsDaily", daily.Cohorts(math.MaxInt, CohortOptions{}))
			benchSweep(b, "CohortsDailyFrom", daily.Cohorts(math.MaxInt, CohortOptions{From: daily.Days}))
			benchSweep(b, "CohortsDaily30OrLater", daily.Cohorts(30, CohortOptions{OrLater: true}))
			benchSweep(b, "CohortsDaily30Split200", split.Cohorts(30, CohortOptions{}))
			benchSweep(b, "Funnel7", daily.Funnel(4, 7))
			benchSweep(b, "Funnel90", daily.Funnel(4, 90))
		})
	}
}
