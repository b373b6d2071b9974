package simd

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestARollingCountIsThatOfTheWindowsUnion(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		var rolling Rolling
		for window := 2; window <= 66; window++ {
			width, rarity := rollingStrip*(1+r.IntN(3)), 1+r.IntN(7)
			rolling.Reset(width, window)
			var days [][]byte
			for len(days) < 3*window {
				first := len(days)
				for range RollingDays {
					days = append(days, sparseBytes(r, width, rarity))
				}
				for i, count := range rolling.Advance((*[RollingDays][]byte)(days[first:]), [RollingDays]*byte{new(byte)}) {
					day := first + i
					want := Boolean(Or, make([]byte, width), days[day], days[max(0, day+1-window):day]...)
					require.Equal(t, want, count, "day %d, with a window of %d", day, window)
				}
			}
		}
	})
}

func TestARollingCountRefusesADayThatDoesNotFit(t *testing.T) {
	var r Rolling
	row := make([]byte, rollingStrip)
	require.Panics(t, func() { r.Advance(&[RollingDays][]byte{row, row, row, row}, [RollingDays]*byte{}) })
	require.Panics(t, func() { r.Reset(len(row), 1) })
	r.Reset(len(row), 2)
	require.Panics(t, func() { r.Advance(&[RollingDays][]byte{row, row, row, row[1:]}, [RollingDays]*byte{}) })
}
