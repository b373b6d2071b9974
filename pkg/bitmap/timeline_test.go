package bitmap

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/race"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// A history has bit i set if an id is in bitmap i. The tests answer each question for one
// history at a time, straight from its definition.
type history uint64

func (h history) has(i int) bool { return h>>i&1 == 1 }

// inAny reports whether the id is in any of the bitmaps from one up to another.
func (h history) inAny(from, to int) bool {
	from = max(from, 0)
	return from < to && h>>from&(1<<(to-from)-1) != 0
}

// A population is bitmaps, and how many ids have each history in them.
type population struct {
	bitmaps []*Bitmap
	sizes   map[history]int
}

// randomPopulation has columns that are sparse, dense and full, and columns of every kind of chunk.
// Its ids share a few hundred histories, which keeps the definitions quick to apply.
func randomPopulation(r *rand.Rand, n int) population {
	p := population{sizes: map[history]int{}}
	for range n {
		p.bitmaps = append(p.bitmaps, new(Bitmap))
	}
	span := pick(r, 40, 5000, chunkBits, chunkBits, chunkBits)
	columns := r.Perm(3 * pageChunks)[:pick(r, 1, 3, 12)]
	if span < chunkBits {
		columns = []int{0}
	}
	for _, index := range columns {
		odds := make([]float64, n)
		for i := range odds {
			odds[i] = pick(r, 0, 0.02, 0.1, 0.3, 0.3, 0.9, 1)
		}
		histories := make([]history, pick(r, 1, 10, 100))
		for k := range histories {
			for i, chance := range odds {
				histories[k] |= history(oneIf(r.Float64() < chance)) << i
			}
		}
		blocks, gap := make([]block, n), pick(r, 1, 4, 20, 100, 100, 300, 5000)
		for offset := r.IntN(gap); offset < span; offset += 1 + r.IntN(gap) {
			h := pick(r, histories...)
			p.sizes[h]++
			for left := uint64(h); left != 0; left &= left - 1 {
				blocks[bits.TrailingZeros64(left)][offset/8] |= bitMask(uint16(offset))
			}
		}
		for i, b := range p.bitmaps {
			if blocks[i] != zeros {
				b.SetRange(index*chunkBytes, blocks[i][:span/8])
			}
		}
	}
	for _, b := range p.bitmaps {
		toAnyTier(r, b)
	}
	return p
}

// A trial is a timeline over a population. The bitmaps are its days, as many others, a filter and the splits.
type trial struct {
	Timeline
	population
}

const maxTrialDays, maxTrialSplits = 30, 3

func randomTrial(r *rand.Rand, p population, days int) trial {
	t := trial{Timeline{Days: p.bitmaps[:days]}, p}
	if r.IntN(3) == 0 {
		t.Filter = p.bitmaps[2*days]
	}
	if r.IntN(3) == 0 {
		t.Split = p.bitmaps[2*days+1:][:1+r.IntN(maxTrialSplits)]
	}
	for range pick(r, 0, 0, 1, 3) {
		t.By = append(t.By, pick(r, 1, 2, 3, 7, 7, math.MaxInt))
	}
	return t
}

// byPeriod turns a history of days into one of periods.
func (t trial) byPeriod(days history) (h history, periods int) {
	for day := 0; day < len(t.Days); periods++ {
		length := 1
		if len(t.By) > 0 {
			length = min(t.By[min(periods, len(t.By)-1)], len(t.Days)-day)
		}
		h |= history(oneIf(days.inAny(day, day+length))) << periods
		day += length
	}
	return h, periods
}

// want adds up, for each answer, the places at which each id counts.
func (t trial) want(places func(history) []bool) [][]int {
	answers := make([][]int, max(1, len(t.Split)))
	for i := range answers {
		answers[i] = make([]int, len(places(0)))
	}
	for h, size := range t.sizes {
		for place, counts := range places(h) {
			for i := range answers {
				if counts && (t.Filter == nil || h.has(2*len(t.Days))) && (t.Split == nil || h.has(2*len(t.Days)+1+i)) {
					answers[i][place] += size
				}
			}
		}
	}
	return answers
}

func (t trial) series(window int) [][]int {
	return t.want(func(days history) (places []bool) {
		h, periods := t.byPeriod(days)
		for p := range periods {
			places = append(places, h.inAny(p+1-window, p+1))
		}
		return places
	})
}

func (t trial) lifecycle() [][]int {
	return t.want(func(days history) (places []bool) {
		h, periods := t.byPeriod(days)
		for p := range periods {
			now, before, ever := h.has(p), h.inAny(p-1, p), h.inAny(0, p)
			places = append(places, now && !ever, now && before, now && ever && !before, before && !now)
		}
		return places
	})
}

func (t trial) cohorts(follow int, options CohortOptions) [][]int {
	return t.want(func(days history) (places []bool) {
		h, periods := t.byPeriod(days)
		from, _ := t.byPeriod(days >> len(t.Days))
		for p := range periods {
			member := h.has(p) && !h.inAny(0, p)
			if options.From != nil {
				member = from.has(p)
			}
			places = append(places, member)
			for later := p + 1; later < periods && later-p <= follow; later++ {
				places = append(places, member && (h.has(later) || options.OrLater && h.inAny(later, periods)))
			}
		}
		return places
	})
}

func (t trial) funnel(steps, window int) [][]int {
	days := len(t.Days) / steps
	return t.want(func(h history) []bool {
		reached := make([]bool, steps)
		for start := range days {
			for step, day := 0, start; h.has(start) && step < steps && day < days && day-start < window; {
				if h.has(step*days + day) {
					reached[step] = true
					step++
				} else {
					day++
				}
			}
		}
		return reached
	})
}

func flattened[T any](answers [][]T, counts func(T) []int) (flat [][]int) {
	for _, answer := range answers {
		all := []int{}
		for _, part := range answer {
			all = append(all, counts(part)...)
		}
		flat = append(flat, all)
	}
	return flat
}

func TestSweepsAgreeWithTheirDefinitions(t *testing.T) {
	r := seeded.Rand(t)
	for range 40 {
		days := pick(r, 1, 2, 6, 12, 24, maxTrialDays, maxTrialDays)
		p := randomPopulation(r, 2*days+1+maxTrialSplits)
		for range 4 {
			trial := randomTrial(r, p, days)
			length := func() int { return pick(r, 1, 2, 3, 1+r.IntN(days), 1+r.IntN(days), math.MaxInt) }

			window := length()
			for _, rollingIsFaster = range []bool{!rollingIsFaster, rollingIsFaster} {
				require.Equal(t, trial.series(window), trial.Series(window).Run(), "window %d by %v", window, trial.By)
			}

			require.Equal(t, trial.lifecycle(), flattened(trial.Lifecycle().Run(), func(l Lifecycle) []int {
				return []int{l.New, l.Retained, l.Resurrected, l.Dormant}
			}), "by %v", trial.By)

			follow, options := length()-r.IntN(2), CohortOptions{From: pick(r, nil, p.bitmaps[days:2*days]), OrLater: r.IntN(2) == 0}
			require.Equal(t, trial.cohorts(follow, options), flattened(trial.Cohorts(follow, options).Run(), slices.Clone),
				"follow %d by %v, or later %t", follow, trial.By, options.OrLater)

			trial.By = nil
			if steps := pick(r, 1, 2, 3, 6); days%steps == 0 {
				require.Equal(t, trial.funnel(steps, window), trial.Funnel(steps, window).Run(), "%d steps in %d", steps, window)
			}
		}
	}
}

func TestAnEmptyTimelineHasEmptyAnswers(t *testing.T) {
	var none Timeline
	assert.Equal(t, [][]int{{}}, none.Series(7).Run())
	assert.Equal(t, [][]Lifecycle{{}}, none.Lifecycle().Run())
	assert.Equal(t, [][][]int{{}}, none.Cohorts(7, CohortOptions{}).Run())
	assert.Equal(t, [][]int{{0, 0}}, none.Funnel(2, 7).Run())
}

func TestQuestionsThatMakeNoSensePanic(t *testing.T) {
	days := []*Bitmap{{}, {}, {}}
	for rule, ask := range map[string]func(){
		"a window must have a period":                    func() { Timeline{Days: days}.Series(0) },
		"a period must have a day":                       func() { Timeline{Days: days, By: []int{1, 0}}.Lifecycle() },
		"cohorts cannot be followed backwards":           func() { Timeline{Days: days}.Cohorts(-1, CohortOptions{}) },
		"From must have a bitmap for each day":           func() { Timeline{Days: days}.Cohorts(1, CohortOptions{From: days[1:]}) },
		"every step of a funnel must have the same days": func() { Timeline{Days: days}.Funnel(2, 1) },
		"a window must have a day":                       func() { Timeline{Days: days}.Funnel(3, 0) },
		"a funnel has no periods":                        func() { Timeline{Days: days, By: []int{7}}.Funnel(3, 1) },
	} {
		assert.PanicsWithError(t, "bitmap: "+rule, ask)
	}
}

func TestASweepAllocatesNoMoreThanItSays(t *testing.T) {
	r := seeded.Rand(t)
	for range 6 {
		p := randomPopulation(r, 2*maxTrialDays+1+maxTrialSplits)
		timeline := randomTrial(r, p, maxTrialDays).Timeline
		timeline.Days, timeline.By = slices.Repeat(timeline.Days, pick(r, 1, 10)), nil
		requireWithinWorkSize(t, timeline.Series(pick(r, 2, 29)))
		requireWithinWorkSize(t, timeline.Lifecycle())
		requireWithinWorkSize(t, timeline.Cohorts(math.MaxInt, CohortOptions{From: pick(r, nil, timeline.Days), OrLater: true}))
		requireWithinWorkSize(t, timeline.Funnel(pick(r, 2, 30), 5))
	}
}

func requireWithinWorkSize[T any](t *testing.T, s Sweep[T]) {
	t.Helper()
	runtime.GC() // twice, to empty the pools
	runtime.GC()
	allocated := heaptest.AllocatedBy(func() { s.Run() })
	if !race.Enabled { // pools then drop what they are given
		require.LessOrEqual(t, allocated, s.WorkSize())
	}
}

func TestALongSweepYields(t *testing.T) {
	var yields atomic.Int64
	day := FromBytes(bytes.Repeat([]byte{0x11}, pageBytes))
	timeline := Timeline{Days: slices.Repeat([]*Bitmap{day}, 64), Yield: func() { yields.Add(1) }}
	for _, run := range []func(){
		func() { timeline.Series(7).Run() },
		func() { timeline.Lifecycle().Run() },
		func() { timeline.Cohorts(7, CohortOptions{}).Run() },
		func() { timeline.Funnel(4, 7).Run() },
	} {
		yields.Store(0)
		run()
		assert.GreaterOrEqual(t, int(yields.Load()), len(timeline.Days)*day.Len()/workPerTurn/2)
	}
}

func TestSparseIDsMayFillManySheets(t *testing.T) {
	const days, ids, step = 12, 4 * maxSheetIDs, 1024
	r, p := seeded.Rand(t), population{sizes: map[history]int{}}
	for range 2*days + 1 + maxTrialSplits {
		p.bitmaps = append(p.bitmaps, new(Bitmap))
	}
	// A chunk that has been emptied stays dense until it is repacked.
	p.bitmaps[0].SetRange(0, bytes.Repeat([]byte{0x55}, 5*chunkBytes))
	for id := range uint32(5 * chunkBits) {
		p.bitmaps[0].Set(id, id%chunkBits == 1)
	}
	p.sizes[1] = 5
	histories := make([]history, 50)
	for i := range histories {
		histories[i] = history(r.Uint64()&r.Uint64())&(1<<len(p.bitmaps)-1) | 1<<r.IntN(days)
	}
	for n := range ids {
		h, id := pick(r, histories...), uint32(n*step+2+r.IntN(step-2))
		p.sizes[h]++
		for left := uint64(h); left != 0; left &= left - 1 {
			p.bitmaps[bits.TrailingZeros64(left)].Set(id, true)
		}
	}
	for _, split := range [][]*Bitmap{nil, p.bitmaps[2*days+1:]} {
		trial := trial{Timeline{Days: p.bitmaps[:days], Split: split}, p}
		require.Equal(t, trial.series(3), trial.Series(3).Run())
		require.Equal(t, trial.funnel(2, 3), trial.Funnel(2, 3).Run())
	}
}
