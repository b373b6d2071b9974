package bloom

import (
	"math"
	"math/bits"
	"sort"
)

// linesFor sizes a Windowed so that a generation that holds the capacity errs at under half the rate.
func linesFor(capacity int, errorRate float64) (lines, linesPerItem int) {
	// Memory is least when half the cells are set, so that each probe halves the errors.
	_, exponent := math.Frexp(errorRate)
	linesPerItem = (2 - exponent + lineParts/2) / lineParts
	const share = 0.45 // a little is left for a filter that is unlucky in its items
	lineRate := math.Exp2((math.Log2(errorRate) + math.Log2(share)) / float64(linesPerItem))

	// The load goes in steps, so that machines that round differently still make the same filter.
	const stepsPerVisit, mostSteps = 8, 8 * partCells * 4
	steps := sort.Search(mostSteps, func(steps int) bool { return lineErrorRate(float64(steps+1)/stepsPerVisit) > lineRate })
	return (capacity*linesPerItem*stepsPerVisit + steps - 1) / steps, linesPerItem
}

// lineErrorRate returns the chance that a probe finds all its cells set, if the visits of items to its
// line follow a Poisson distribution with the given mean. It sums over the cells that may be clear.
func lineErrorRate(visits float64) (rate float64) {
	for clearCells, ways := range [lineParts + 1]float64{1, -4, 6, -4, 1} {
		missed := math.Pow(1-1.0/partCells, float64(clearCells))
		rate += ways * math.Exp(-visits*(1-missed))
	}
	return rate
}

// FalsePositiveRate estimates the chance that w claims an item that was not added within the
// window, from the cells that are set. Of a large filter it reads only a sample.
func (w *Windowed) FalsePositiveRate(now int64) (rate float64) {
	const sampleLines = 1024
	quarter, sampled := uint32(w.quarterAt(now)), 0.0
	var chances [1 << generations]float64
	for at := 0; at < w.array.Len(); at += LineLen * (1 + int(w.layout.Lines)/sampleLines) {
		l := *w.lineAt(at)
		l.shift(l.age(quarter))
		for set := 1; set < len(chances); set++ {
			chances[set] += l.chanceOfAll(set)
		}
		sampled++
	}
	// Renewed items make the generations err together, so their rates do not simply add up.
	for set := 1; set < len(chances); set++ {
		sign := float64(bits.OnesCount(uint(set))%2*2 - 1)
		rate += sign * math.Pow(chances[set]/sampled, float64(w.layout.LinesPerItem))
	}
	return min(max(rate, 0), 1)
}

// chanceOfAll returns the chance that a probe finds its cells set in each generation that has a bit in set.
func (l *line) chanceOfAll(set int) float64 {
	chance := 1.0
	for part := 0; part < stampAt; part += partLen {
		common := 0
		for group := part; group < part+partLen; group += generations {
			cells := byte(0xff)
			for rest := uint(set); rest != 0; rest &= rest - 1 {
				cells &= l[group+bits.TrailingZeros(rest)]
			}
			common += bits.OnesCount8(cells)
		}
		chance *= float64(common) / partCells
	}
	return chance
}
