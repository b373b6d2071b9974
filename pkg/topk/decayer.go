package topk

import (
	"math"
	"sort"
)

const (
	knownPowers = 64
	// negligible is a chance too small to change 1 − chance.
	negligible = 0x1p-54
	// MaxDraws bounds the work for one cell. It takes a decay above 0.99 to need so many.
	MaxDraws = 1024
)

// A decayer decides at random when a count decays. It uses only basic arithmetic, never
// fused, which every architecture rounds alike; math.Pow and math.Log are not so exact.
type decayer struct {
	state  uint64
	powers [knownPowers + 1]float64 // of the decay
	taking [knownPowers]int64       // the least draw with which one try takes from each count
}

func newDecayer(decay float64) (d decayer) {
	d.powers[0] = 1
	for i := range knownPowers {
		d.powers[i+1], d.taking[i] = d.powers[i]*decay, int64(math.Ceil((1-d.powers[i])*0x1p53))
	}
	return d
}

func (d *decayer) decay() float64 { return d.powers[1] }

// decrement lets n occurrences of another item each try to take one from a count. If it
// reaches zero, the one that took the last and those after it are left over.
func (d *decayer) decrement(count, n uint32) (remaining, leftOver uint32) {
	if d.decay() == 1 { // every try succeeds, but for the last one below
		sure := min(count-1, n)
		count, n = count-sure, n-sure
	}
	for draws := 0; n > 0; draws, n = draws+1, n-1 {
		if draws == MaxDraws {
			return d.decrementOnAverage(count, n)
		}
		if n -= d.failures(count, n); n == 0 {
			break
		}
		if count--; count == 0 {
			break
		}
	}
	return count, n
}

// decrementOnAverage is decrement with no draw: each one that is taken costs its mean number of tries.
func (d *decayer) decrementOnAverage(count, n uint32) (remaining, leftOver uint32) {
	scale := (1 - d.decay()) * d.chance(count)
	triesFor := func(taken uint32) float64 { return max((1-d.chance(taken))/scale, float64(taken)) }
	if tries := triesFor(count); tries <= float64(n) {
		return 0, n - uint32(tries) + 1
	}
	taken := sort.Search(int(min(count, n)), func(i int) bool { return triesFor(uint32(i+1)) > float64(n) })
	return count - uint32(taken), 0
}

// chance returns decay^count.
func (d *decayer) chance(count uint32) float64 {
	chance, square := d.powers[count%knownPowers], d.powers[knownPowers]
	for rest := count / knownPowers; rest > 0; rest, square = rest/2, square*square {
		if square < negligible {
			return 0
		}
		if rest%2 == 1 {
			chance *= square
		}
	}
	return float64(chance) // the conversion forbids fusing
}

// failures draws how many tries in a row, up to limit, fail to take one from count. If
// each does with the probability p, that is the largest n for which pⁿ exceeds one uniform number.
func (d *decayer) failures(count, limit uint32) (n uint32) {
	u, p := d.uniform(), 1-d.chance(count)
	switch {
	case p <= u:
		return 0
	case p == 1:
		return limit
	}
	var squares [32]float64
	bit := 0
	for ; p > u && limit>>bit > 0; bit, p = bit+1, p*p {
		squares[bit] = p
	}
	power := 1.0
	for bit--; bit >= 0; bit-- {
		if next := power * squares[bit]; next > u && n|1<<bit <= limit {
			n, power = n|1<<bit, next
		}
	}
	return n
}

// uniform draws from [0, 1) with SplitMix64, whose whole state fits in a saved sketch.
func (d *decayer) uniform() float64 {
	d.state += stride
	return float64(drawAt(d.state)) * 0x1p-53
}

const stride = 0x9e3779b97f4a7c15

// drawAt returns 53 bits.
func drawAt(state uint64) int64 {
	z := (state ^ state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int64((z ^ z>>31) >> 11)
}
