package resp

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestDoublesAreSpelledAsInRedis(t *testing.T) {
	for want, x := range map[string]float64{
		"0": 0, "-0": math.Copysign(0, -1), "inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(),
		"0.1": 0.1, "-1234567.125": -1234567.125, "0.000001": 1e-6, "1e-7": 1e-7, "1.234e-5": 1.234e-5,
		"0.0012345678901234": 0.0012345678901234, "5e-324": 5e-324, "4611686018427387904": 1 << 62, "9e+18": 9e18,
		"99999999999999990000000": 1e23, "123456789012345690000000": 123456789012345678901234, "1.5e+300": 1.5e300,
	} {
		assert.Equal(t, want, string(AppendDouble(nil, x)))
	}
}

func TestEveryDoubleReadsBack(t *testing.T) {
	r := seeded.Rand(t)
	for i := range 50_000 {
		x := math.Float64frombits(r.Uint64())
		if i <= 1023+1074 {
			x = math.Ldexp(1, i-1074)
		} else if math.IsNaN(x) {
			x = math.MaxFloat64
		}
		text := AppendDouble(nil, x)
		back, err := strconv.ParseFloat(string(text), 64)
		require.True(t, err == nil && back == x && len(text) <= maxDoubleLen, "%g as %s", x, text)
	}
}
