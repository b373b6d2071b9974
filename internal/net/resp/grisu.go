package resp

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// Redis picks a number's digits with Loitsch's Grisu2, which now and then gives others than
// the shortest and nearest that strconv finds: 1e23 is 9999999999999999 × 10^7. Both read back
// as the same number, but clients compare the text too.

// A power is 10^decimal, as mantissa × 2^binary with the mantissa's top bit set.
type power struct {
	mantissa        uint64
	binary, decimal int
}

const leastPower, greatestPower, powerStep = -348, 340, 8

var powers = sync.OnceValue(func() (all []power) {
	for decimal := leastPower; decimal <= greatestPower; decimal += powerStep {
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(decimal))
		rounded := new(big.Float).SetPrec(64).SetRat(exact)
		binary := rounded.MantExp(nil) - 64
		mantissa, _ := rounded.SetMantExp(rounded, -binary).Uint64()
		all = append(all, power{mantissa, binary, decimal})
	}
	return all
})

// powerFor returns the least power that leaves at most 60 bits of fraction in its product
// with a mantissa of the given exponent, and how many it leaves.
func powerFor(exponent int) (p power, fractionBits uint) {
	const maxFractionBits, log10Of2 = 60, math.Ln2 / math.Ln10
	all := powers()
	at := (int(float64(-exponent-maxFractionBits-1)*log10Of2) - leastPower) / powerStep
	for -(exponent + all[at].binary + 64) > maxFractionBits {
		at++
	}
	return all[at], uint(-(exponent + all[at].binary + 64))
}

func (p power) times(mantissa uint64) uint64 {
	high, low := bits.Mul64(p.mantissa, mantissa)
	return high + low>>63
}

// neighbourhood returns x and the points halfway to its neighbours, as multiples of 2^exponent.
func neighbourhood(x float64) (low, middle, high uint64, exponent int) {
	const fractionBits, bias = 52, 1075
	mantissa, biased := math.Float64bits(x)&(1<<fractionBits-1), int(math.Float64bits(x)>>fractionBits)
	if biased > 0 {
		mantissa |= 1 << fractionBits
	}
	shift := bits.LeadingZeros64(mantissa)
	middle, above := mantissa<<shift, uint64(1)<<(shift-1)
	below := above
	if mantissa == 1<<fractionBits {
		below /= 2
	}
	return middle - below, middle, middle + above, max(biased, 1) - bias - shift
}

// grisu2 returns the digits of x, which is positive and finite, in the empty slice it is given.
// x is about digits × 10^scale.
func grisu2(room []byte, x float64) (digits []byte, scale int) {
	low, middle, high, exponent := neighbourhood(x)
	p, point := powerFor(exponent)
	high = p.times(high) - 1
	// Digits of high are kept until the rest of it is within the slack. Then they move toward x.
	slack, distance := high-p.times(low)-1, high-p.times(middle)
	unit := uint64(1) << point
	digits, scale = strconv.AppendUint(room, high>>point, 10), -p.decimal
	rest := high & (unit - 1)
	if rest <= slack {
		for len(digits) > 1 {
			longer := rest + uint64(digits[len(digits)-1]-'0')*unit
			if longer > slack {
				break
			}
			digits, scale, rest, unit = digits[:len(digits)-1], scale+1, longer, unit*10
		}
	} else {
		for ; rest >= slack; scale-- {
			rest, slack, distance = rest*10, slack*10, distance*10
			digits, rest = append(digits, '0'+byte(rest>>point)), rest&(unit-1)
		}
	}
	for rest < distance && slack-rest >= unit && (rest+unit < distance || distance-rest > rest+unit-distance) {
		digits[len(digits)-1]--
		rest += unit
	}
	return digits, scale
}
