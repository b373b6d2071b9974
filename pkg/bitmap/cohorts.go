package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// CohortOptions say who is in a cohort, and what counts as coming back.
type CohortOptions struct {
	// From, if set, has a bitmap for each day, and a cohort is a period of these.
	// Otherwise a cohort is the ids that are new in its period.
	From []*Bitmap
	// OrLater counts an id in every period up to the last that it is in.
	OrLater bool
}

// Cohorts counts, for each period, its cohort, and then how many of that
// are in each of the next follow periods, as far as there are any.
func (t Timeline) Cohorts(follow int, options CohortOptions) Sweep[[][]int] {
	must(follow >= 0, "cohorts cannot be followed backwards")
	must(options.From == nil || len(options.From) == len(t.Days), "From must have a bitmap for each day")
	q := question{rows: t.periods(0), from: options.From}
	periods := len(q.rows)
	if options.From != nil {
		q.rows = append(q.rows, t.periods(len(t.Days))...)
	}
	follow = min(follow, periods)
	places := make([]int, periods+1)
	for period := range periods {
		places[period+1] = places[period] + min(1+follow, periods-period)
	}
	q.counts, q.rooms, q.passes, q.passesPerMask = places[periods], periods+2*cohortsAtOnce+1, 3*periods, places[periods]
	q.start = func() func(*column) {
		return (&triangle{CohortOptions: options, follow: follow, places: places, periods: make([]row, periods)}).count
	}
	return newSweep(t, q, func(counts []int) [][]int {
		cohorts := make([][]int, periods)
		for period := range cohorts {
			cohorts[period] = counts[places[period]:places[period+1]:places[period+1]]
		}
		return cohorts
	})
}

const (
	// cohortsAtOnce stay in the cache while the periods pass by them.
	cohortsAtOnce = 16
	// bytesPerProbe are compared in the time that it takes to look up one id.
	bytesPerProbe = 128
)

// A triangle is one goroutine's memory for counting cohorts.
type triangle struct {
	CohortOptions
	follow  int
	places  []int // where each cohort's counts start
	periods []row
	offsets [cohortsAtOnce][chunkBytes / bytesPerProbe]uint16
}

// A cohort is the ids of one that are in a column and a mask.
type cohort struct {
	row
	offsets []uint16 // the same ids, if they are few
	period  int
}

func (t *triangle) count(c *column) {
	// The periods have the first rooms.
	seenRoom := len(t.periods)
	cohortRooms, maskedRooms := seenRoom+1, seenRoom+1+cohortsAtOnce
	t.readPeriods(c)
	var wholeRoom, maskedRoom [cohortsAtOnce]cohort
	whole, seen := wholeRoom[:0], c.empty()
	for period := range t.periods {
		var members row
		if room := cohortRooms + len(whole); t.From != nil {
			members = c.read(len(t.periods)+period, room)
		} else {
			active := t.periods[period]
			if t.OrLater {
				active = c.read(period, room)
			}
			if members = c.combine(room, simd.AndNot, active, seen); members.count > 0 {
				seen = c.combine(seenRoom, simd.Or, seen, members)
			}
		}
		if members.count > 0 {
			whole = append(whole, cohort{row: members, period: period})
		}
		if len(whole) < cohortsAtOnce && period < len(t.periods)-1 {
			continue
		}
		for _, m := range c.masks {
			masked := maskedRoom[:0]
			for i, part := range whole {
				if m.bits != nil {
					part.row = c.combine(maskedRooms+i, simd.And, part.row, row{bits: m.bits})
				}
				if part.count > 0 {
					masked = append(masked, part)
				}
			}
			t.followAll(c, masked, m.counts)
		}
		whole = whole[:0]
	}
}

func (t *triangle) readPeriods(c *column) {
	for period := range t.periods {
		t.periods[period] = c.read(period, period)
	}
	if t.OrLater {
		for period := len(t.periods) - 2; period > 0; period-- {
			t.periods[period] = c.combine(period, simd.Or, t.periods[period], t.periods[period+1])
		}
	}
}

// followAll counts cohorts, which are in time order, and their returns.
func (t *triangle) followAll(c *column, cohorts []cohort, counts []int) {
	if len(cohorts) == 0 {
		return
	}
	for i := range cohorts {
		one := &cohorts[i]
		counts[t.places[one.period]] += one.count
		if one.count <= c.width/bytesPerProbe {
			one.offsets = simd.AppendOffsets(t.offsets[i][:0], one.bits, 0)
		}
	}
	last := min(cohorts[len(cohorts)-1].period+t.follow, len(t.periods)-1)
	for period := cohorts[0].period + 1; period <= last; period++ {
		active := t.periods[period]
		if active.count == 0 {
			continue
		}
		for i := range cohorts {
			one := &cohorts[i]
			if age := period - one.period; 0 < age && age <= t.follow {
				counts[t.places[one.period]+age] += one.countIn(active.bits)
			}
		}
		c.spendPasses(len(cohorts))
	}
}

func (c *cohort) countIn(bits []byte) (count int) {
	if c.offsets == nil {
		return simd.CountCommon(c.bits, bits)
	}
	for _, offset := range c.offsets {
		count += int(bits[offset/8] >> (7 - offset%8) & 1)
	}
	return count
}
