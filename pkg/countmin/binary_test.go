package countmin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(tb testing.TB, items int) *Sketch {
	tb.Helper()
	v, err := New(3, 2)
	require.NoError(tb, err)
	for n := range items {
		v.Add(pagedtest.Item(n), 7)
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c08636f756e746d696e01030000000200000007000000000000000000000007000000000000000000000000000000" +
		"070000007c8a85c3"
	v := codectest.CheckGolden(t, sample(t, 1), golden, ErrBinary)
	assert.EqualValues(t, 7, v.Count(pagedtest.Item(0)))
	assert.EqualValues(t, 7, v.Total())
}

func TestASketchOfManyPagesComesBack(t *testing.T) {
	v := sketch(t, 50_001, 3)
	for n := range 1000 {
		v.Add(pagedtest.Item(n), uint64(n))
	}
	assert.Equal(t, counters(v), counters(codectest.Reload(t, v)))
}

func TestAZeroOrReleasedValueSaysSo(t *testing.T) {
	released := sample(t, 1)
	released.Release()
	for _, v := range []*Sketch{new(Sketch), released} {
		_, err := v.MarshalBinary()
		require.ErrorIs(t, err, ErrUnusable)
		require.ErrorIs(t, v.Merge(), ErrUnusable)
		require.ErrorIs(t, sample(t, 1).Merge(Source{v, 1}), ErrUnusable)
		require.ErrorIs(t, sample(t, 1).Merge(Source{}), ErrUnusable)
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Add(nil, 1) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Count(nil) })
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Sketch) {
		v.Add(nil, 1)
	}, sample(f, 1), sample(f, 40))
}
