package topk

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(tb testing.TB, items int) *Sketch {
	tb.Helper()
	v, err := New(Shape{K: 2, Width: 2, Depth: 2, Decay: 0.9})
	require.NoError(tb, err)
	for n := range items {
		v.Add(pagedtest.Item(n%7), uint32(1+n%3))
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c04746f706b01020000000200000002000000cdccccccccccec3f3f74df7d2c6da6da95fe332602000000013153e9" +
		"6dc4020000000132313580800100000053e96dc40200000095fe33260200000053e96dc402000000b173bb0d"
	v := codectest.CheckGolden(t, sample(t, 3), golden, ErrBinary)
	assert.Equal(t, sample(t, 3).List(), v.List())
}

func TestALoadedSketchGoesOnAsTheOriginalDoes(t *testing.T) {
	original := sample(t, 100)
	loaded := codectest.Reload(t, original)
	for n := range 1000 {
		original.Add(pagedtest.Item(n%5), 1)
		loaded.Add(pagedtest.Item(n%5), 1)
	}
	assert.Equal(t, original.Layout(), loaded.Layout())
	assert.Equal(t, original.Size(), loaded.Size())
}

func TestAZeroOrReleasedValueSaysSo(t *testing.T) {
	released := sample(t, 1)
	released.Release()
	for _, v := range []*Sketch{new(Sketch), released} {
		_, err := v.MarshalBinary()
		require.ErrorIs(t, err, ErrUnusable)
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Add(nil, 1) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Count(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Contains(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.List() })
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Sketch) {
		v.Add(nil, 1)
		v.Add([]byte("x"), 100)
		v.List()
	}, sample(f, 3), sample(f, 0))
}
