package number_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestFloatsAddUpToTheDigitsOfALongDouble(t *testing.T) {
	for _, c := range [][3]string{
		{"10.5", "0.1", "10.6"},
		{"5.0e3", "2.0E2", "5200"},
		{"1000", "0.1", "1000.09999999999999998"},
		{"18446744073709551615", "2", "18446744073709551616"},
		{"0x1.8p1", "-0X.8", "2.5"},
		{"+.5", "1.", "1.5"},
		{"0", "-1e-18", "0"},
		{"0e999999999999", "1e-4950", "0"},
	} {
		sum, err := number.AddFloats([]byte(c[0]), []byte(c[1]))
		require.NoError(t, err, c)
		assert.Equal(t, c[2], string(sum), c)
	}
}

func TestFloatsAreReadAndSpeltAsExactArithmeticRoundsThem(t *testing.T) {
	r := seeded.Rand(t)
	draw := func() uint64 { return r.Uint64() >> r.IntN(64) }
	for range 5000 {
		text := []string{"", "-", "+"}[r.IntN(3)] + []string{
			fmt.Sprintf("%d.%d", draw(), draw()),
			fmt.Sprintf("%d%dE%d", draw(), draw(), r.IntN(120)-80),
			fmt.Sprintf("0x%x.%Xp%d", draw(), draw(), r.IntN(300)-200),
			fmt.Sprintf("0x%xp-18", draw()), // a tie at the last decimal, if odd
			fmt.Sprintf("%de-19", r.IntN(300)),
		}[r.IntN(5)]
		exact, ok := new(big.Rat).SetString(text)
		require.True(t, ok, text)
		want := strings.TrimSuffix(strings.TrimRight(new(big.Float).SetPrec(64).SetRat(exact).Text('f', 17), "0"), ".")
		if want == "-0" {
			want = "0"
		}
		f, ok := number.ParseFloat([]byte(text))
		require.True(t, ok, text)
		require.Equal(t, want, string(f.Text()), text)
	}
}

func TestAddFloatsSaysWhichPartFailed(t *testing.T) {
	one := []byte("1")
	for _, bad := range []string{
		"", " 1", "1 ", "1\n", "1\x00", ".", "-", "e1", "1e", "0x", "0x.p1", "1_0", "0b1", "nan", "infin", "İnf",
		"--1", "+-1", "1.2.3", "1e1e1", "1e+", "1e1_0", "1a", "0xg", "0x-1", "1:", "0x`", "0x_", "0e99999999999x",
		"1e4933", "1e-4952", "1e999999999", "1e-99999999999999999999", "0x1p-16446", strings.Repeat("0", 5120),
	} {
		_, err := number.AddFloats(one, []byte(bad))
		require.ErrorIs(t, err, number.ErrFloatIncrement, bad)
		_, err = number.AddFloats([]byte(bad), one)
		require.ErrorIs(t, err, number.ErrFloatValue, bad)
	}
	for _, c := range [][2]string{{"1", "inf"}, {"-Infinity", "+INF"}, {"1e4932", "1e4932"}} {
		_, err := number.AddFloats([]byte(c[0]), []byte(c[1]))
		require.ErrorIs(t, err, number.ErrFloatOverflow, c)
	}
}
