//go:build redis || redisbloom

package differential

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func TestLuaMathRoundsAsRedisDoesAtTheUsualPoints(t *testing.T) {
	ours, theirs := harness.Bitloom(t).Connect(t, harness.RESP2), harness.Redis(t).Connect(t, harness.RESP2)
	for _, expression := range []string{
		"8^(1/3)", "100^1.5", "'100'^1.5", "ARGV[1]^1.5", "2^0.5^2", "-2^2", "10^-3 * 1000", "2^1e9", "(-2)^(n % 70)",
		"(n^2)^0.5", "(n^3)^(1/3)", "pow(n^2, 1.5)", "(n^5)^0.2", "(n^(1/3))^3", "10^(n % 23)", "10^-(n % 23) * 10^(n % 23)", "1.1^(n % 300)",
		"log(2^n) / log(2)", "log(10^(n % 23)) / log(10)", "log(n^3) / log(n)", "log(exp(n % 700))", "2^(log(n) / log(2))",
		"log10(10^(n % 300))", "log10(10^-(n % 300))", "log10(10^(n % 15 + 1) - 1)", "log10(n)",
		"n % 0.1 * 10", "-n % 7", "fmod(-n, 0.3) * 10", "n / 10 % 1 * 10", "select(2, modf(n / 10)) * 10", "select(2, modf(huge))",
		"2 * sin(rad(n))", "2 * cos(rad(n))", "tan(rad(n))", "2 * sin(n * pi / 6)", "tan(n * pi / 4)", "deg(rad(n))",
		"deg(asin(n % 5 / 2 - 1))", "deg(acos(n % 5 / 2 - 1))", "deg(atan(n % 3 - 1))", "deg(atan2(n % 7 - 3, n % 5 - 2))",
		"deg(asin(sin(rad(n))))", "deg(acos(cos(rad(n))))", "deg(atan(tan(rad(n))))", "sinh(n % 20)", "cosh(n % 20)", "tanh(n)",
		// glibc misses the closest double for sqrt(238)^2 and exp(log(742)), so these stop short of them.
		"((n % 238)^0.5)^2", "sqrt(n % 238)^2", "exp(log(n % 742))",
	} {
		args := command{"EVAL", `local pow, log, log10, exp, sqrt, fmod, modf = math.pow, math.log, math.log10, math.exp, math.sqrt, math.fmod, math.modf
			local sin, cos, tan, asin, acos, atan, atan2 = math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.atan2
			local sinh, cosh, tanh, rad, deg, pi, huge, all = math.sinh, math.cosh, math.tanh, math.rad, math.deg, math.pi, math.huge, {}
			for n = 2, 1000 do
				local x = ` + expression + `
				all[n - 1] = n .. ': ' .. math.floor(x) + 0 .. ' ' .. math.ceil(x) + 0
			end
			return all`, "0", "100"}
		want := theirs.Do(args...).Texts()
		require.Len(t, want, 999, expression)
		assert.Equal(t, want, ours.Do(args...).Texts(), expression)
	}
}

// C libraries do not always give the closest double, so each function is allowed what docs/scripts.md says.
func TestLuaMathAgreesToTheLastBits(t *testing.T) {
	ours, theirs := harness.Bitloom(t).Connect(t, harness.RESP2), harness.Redis(t).Connect(t, harness.RESP2)
	const samples = 10_000
	type allowance struct{ share, steps float64 }
	exact, rare, loose := allowance{}, allowance{0.005, 1}, allowance{1, 4}
	for expression, allowed := range map[string]allowance{
		"x % y": exact, "math.fmod(x, y)": exact, "math.sqrt(math.abs(x))": exact, "math.deg(x)": exact, "math.rad(x)": exact,
		"math.abs(x)^(y % 40 - 20)": rare, "math.pow(x, math.floor(y % 30))": rare, "math.exp(x % 700)": rare, "math.log(math.abs(x))": rare,
		"math.sin(x)": rare, "math.cos(x)": rare, "math.tan(x)": rare, "math.asin(math.fmod(x, 1))": rare, "math.acos(math.fmod(x, 1))": rare,
		"math.atan(x)": rare, "math.atan2(x, y)": rare,
		"math.log10(math.abs(x))": loose, "math.sinh(x % 700)": loose, "math.cosh(x % 700)": loose, "math.tanh(x)": loose,
	} {
		random := seeded.Rand(t)
		args := command{"EVAL", `local all = {}
			for i = 1, #ARGV / 2 do
				local x, y = tonumber(ARGV[2 * i - 1]), tonumber(ARGV[2 * i])
				all[i] = ('%.17g'):format(` + expression + `)
			end
			return all`, "0"}
		for range 2 * samples {
			args = append(args, strconv.FormatFloat(math.Ldexp(random.NormFloat64(), random.IntN(30)-10), 'g', 1+random.IntN(17), 64))
		}
		want, got := theirs.Do(args...).Texts(), ours.Do(args...).Texts()
		require.Len(t, want, samples, expression)
		require.Len(t, got, samples, expression)
		var differing, steps float64
		for i := range want {
			if apart := stepsApart(t, want[i], got[i]); apart > 0 {
				differing, steps = differing+1, max(steps, apart)
			}
		}
		t.Logf("%s: %v of %d differ, by up to %v steps", expression, differing, samples, steps)
		assert.LessOrEqual(t, differing/samples, allowed.share, expression)
		assert.LessOrEqual(t, steps, allowed.steps, expression)
	}
}

// stepsApart counts the doubles from one number to another.
func stepsApart(t *testing.T, a, b string) float64 {
	t.Helper()
	bits := func(text string) int64 {
		x, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		return int64(math.Float64bits(x + 0)) // without the sign of a zero
	}
	return math.Abs(float64(bits(a) - bits(b)))
}
