package command_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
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
		sum, err := command.AddFloats([]byte(c[0]), []byte(c[1]))
		require.NoError(t, err, c)
		assert.Equal(t, c[2], string(sum), c)
	}
}

func TestAddFloatsSaysWhichPartFailed(t *testing.T) {
	one := []byte("1")
	for _, bad := range []string{
		"", " 1", "1 ", "1\n", "1\x00", ".", "-", "e1", "1e", "0x", "0x.p1", "1_0", "0b1", "nan", "infin", "İnf",
		"1e4933", "1e-4952", "1e999999999", "1e-99999999999999999999", "0x1p-16446", strings.Repeat("0", 5120),
	} {
		_, err := command.AddFloats(one, []byte(bad))
		require.ErrorIs(t, err, command.ErrFloatIncrement, bad)
		_, err = command.AddFloats([]byte(bad), one)
		require.ErrorIs(t, err, command.ErrFloatValue, bad)
	}
	for _, c := range [][2]string{{"1", "inf"}, {"-Infinity", "+INF"}, {"1e4932", "1e4932"}} {
		_, err := command.AddFloats([]byte(c[0]), []byte(c[1]))
		require.ErrorIs(t, err, command.ErrFloatOverflow, c)
	}
}
