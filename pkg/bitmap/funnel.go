package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// Funnel takes Days as the days of a first step, then the same days of a second, and so on. For each
// step, it counts the ids that took all the steps up to it in order, within a window of so many days.
// Steps on one day are in order. By must be nil.
func (t Timeline) Funnel(steps, window int) Sweep[[]int] {
	must(steps > 0 && len(t.Days)%steps == 0, "every step of a funnel must have the same days")
	must(window > 0, "a window must have a day")
	must(t.By == nil, "a funnel has no periods")
	days := len(t.Days) / steps
	state := simd.FunnelRows(steps, days, window)
	q := question{rows: t.periods(0), counts: steps, rooms: 2*steps + state + 1, passes: days * state, passesPerMask: steps}
	q.start = func() func(*column) {
		var funnel simd.Funnel
		today, tomorrow := make([][]byte, steps), make([][]byte, steps)
		return func(c *column) {
			funnel.Reset(c.width, steps, days, window)
			for day := -1; day < days; day++ {
				today, tomorrow = tomorrow, today
				for step := 0; step < steps && day+1 < days; step++ {
					tomorrow[step] = c.read(step*days+day+1, 2*step+day&1).bits
				}
				if day >= 0 {
					funnel.Advance(today, tomorrow)
					c.spendPasses(state)
				}
			}
			for step := range steps {
				reached := funnel.Reached(step)
				c.add(step, row{reached, simd.PopCount(reached)})
			}
		}
	}
	return newSweep(t, q, func(counts []int) []int { return counts })
}
