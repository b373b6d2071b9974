package ids

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(tb testing.TB, count int) *Dict {
	tb.Helper()
	v := New()
	for n := range count {
		_, err := v.Assign(fmt.Append(nil, n))
		require.NoError(tb, err)
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c0369647301013001310132d7a6d279"
	v := codectest.CheckGolden(t, sample(t, 3), golden, ErrBinary)
	offset, found := v.Offset([]byte("2"))
	assert.True(t, found)
	assert.EqualValues(t, 2, offset)
}

const forgottenRecord = "\x81\x08"

func TestTheStoredFormWithAForgottenIDKeepsOpening(t *testing.T) {
	const golden = "424c03696473020130810801329530819f"
	v := sample(t, 3)
	v.Forget([]byte("1"))
	v = codectest.CheckGolden(t, v, golden, ErrBinary)
	offsets, err := v.AssignMany([][]byte{[]byte("2"), []byte("1")})
	require.NoError(t, err)
	assert.Equal(t, []uint32{2, 3}, offsets)
}

func TestIDsOfEveryLengthKeepTheirOffsets(t *testing.T) {
	assert.Zero(t, codectest.Reload(t, New()).Len())
	v, edges := sample(t, 5000), [][]byte{make([]byte, MaxIDLen), {}}
	_, err := v.AssignMany(edges)
	require.NoError(t, err)
	offsets, err := codectest.Reload(t, v).AssignMany(edges)
	require.NoError(t, err)
	assert.Equal(t, []uint32{5000, 5001}, offsets)
}

func TestAStoredIDMayNotRepeat(t *testing.T) {
	data := form.Marshal(0, func(dst []byte) []byte { return append(dst, "\x01a\x01a"...) })
	require.EqualError(t, New().UnmarshalBinary(data), "ids: invalid binary form: it has an id twice")
}

func TestAZeroOrReleasedValueSaysSo(t *testing.T) {
	released := sample(t, 1)
	released.Release()
	for _, v := range []*Dict{new(Dict), released} {
		_, err := v.MarshalBinary()
		require.ErrorIs(t, err, ErrUnusable)
		_, err = v.Assign(nil)
		require.ErrorIs(t, err, ErrUnusable)
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Offset(nil) })
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	withGap := sample(f, 3)
	withGap.Forget([]byte("1"))
	codectest.Fuzz(f, func(v *Dict) {
		_, _ = v.Assign(nil)
	}, sample(f, 3), sample(f, 100), withGap)
}
