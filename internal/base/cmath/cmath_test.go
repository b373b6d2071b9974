package cmath_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/cmath"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// test/differential compares these functions with those of Redis's C library.

func requireSame(t *testing.T, want, got float64, message ...any) {
	t.Helper()
	require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), message...)
}

func TestWholePowersAreTheClosestDouble(t *testing.T) {
	random := seeded.Rand(t)
	for range 5000 {
		x, n := math.Ldexp(random.NormFloat64(), random.IntN(8)), random.IntN(90)
		power := big.NewRat(1, 1)
		for range n {
			power.Mul(power, new(big.Rat).SetFloat64(x))
		}
		want, _ := power.Float64()
		requireSame(t, want, cmath.Pow(x, float64(n)), "%v^%d", x, n)
		want, _ = power.Inv(power).Float64()
		requireSame(t, want, cmath.Pow(x, float64(-n)), "%v^-%d", x, n)
	}
}

func TestResultsThatAreWholeNumbersAreExact(t *testing.T) {
	for n := 1.0; n <= 2000; n++ {
		requireSame(t, n*n*n, cmath.Pow(n*n, 1.5))
		requireSame(t, n, cmath.Pow(n*n*n*n, 0.25))
	}
	for n := -300; n <= 300; n++ {
		requireSame(t, float64(n), cmath.Log10(math.Pow10(n)))
	}
	for n := -1074; n <= 1024; n++ {
		requireSame(t, math.Ldexp(1, n), cmath.Pow(2, float64(n)))
	}
	requireSame(t, 2.0, cmath.Pow(8, 1.0/3))
}

func TestEveryFunctionIsCloseToGosAndTheSameAtTheEdges(t *testing.T) {
	points := []float64{0, 1e-300, 1e-20, 0.3, 0.5, 1, 2, 3, 65, 700, 1e15, 1e300, math.MaxFloat64, math.Inf(1), math.NaN()}
	for _, x := range points {
		points = append(points, -x)
	}
	alike := func(want, got float64, what ...any) {
		t.Helper()
		if math.IsNaN(want) || math.IsInf(want, 0) || want == 0 {
			assert.True(t, math.Float64bits(want) == math.Float64bits(got) || math.IsNaN(want) && math.IsNaN(got), "%v: %v, not %v", what, got, want)
		} else {
			assert.InEpsilon(t, want, got, 1e-12, "%v", what)
		}
	}
	for _, x := range points {
		for name, f := range map[string][2]func(float64) float64{
			"exp": {math.Exp, cmath.Exp}, "log": {math.Log, cmath.Log}, "log10": {math.Log10, cmath.Log10},
			"sin": {math.Sin, cmath.Sin}, "cos": {math.Cos, cmath.Cos}, "tan": {math.Tan, cmath.Tan},
			"asin": {math.Asin, cmath.Asin}, "acos": {math.Acos, cmath.Acos}, "atan": {math.Atan, cmath.Atan},
		} {
			alike(f[0](x), f[1](x), name, x)
		}
		for _, y := range points {
			alike(math.Pow(x, y), cmath.Pow(x, y), "pow", x, y)
			alike(math.Copysign(math.Atan2(y, x), y), cmath.Atan2(y, x), "atan2", y, x)
		}
	}
}
