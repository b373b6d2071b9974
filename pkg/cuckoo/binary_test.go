package cuckoo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(tb testing.TB, items int) *Filter {
	tb.Helper()
	v, err := New(4)
	require.NoError(tb, err)
	for n := range items {
		require.NoError(tb, v.Add(pagedtest.Item(n)))
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c066375636b6f6f010500000000000000020000000000000000000000000000000200000000000000020014000100" +
		"dde41365e300000015486f2f"
	v := codectest.CheckGolden(t, sample(t, 5), golden, ErrBinary)
	assert.Equal(t, 5, pagedtest.Hits(v, 0, 5))
	assert.Equal(t, 5, v.Len())
}

func TestAFilterWithMoreTablesThanAHeaderMayHaveComesBack(t *testing.T) {
	v := codectest.Reload(t, sample(t, 4*MaxLoadedTables+1))
	assert.Greater(t, v.Tables(), MaxLoadedTables)
	assert.Equal(t, v.Len(), pagedtest.Hits(v, 0, v.Len()))
}

func TestAZeroOrReleasedValueSaysSo(t *testing.T) {
	released := sample(t, 1)
	released.Release()
	for _, v := range []*Filter{new(Filter), released} {
		_, err := v.MarshalBinary()
		require.ErrorIs(t, err, ErrUnusable)
		require.ErrorIs(t, v.Add(nil), ErrUnusable)
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Contains(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Count(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Delete(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Info() })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Clone() })
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Filter) {
		_ = v.AddHash(HashOf(nil), pagedtest.AdmitUpTo(1<<18))
		v.Delete(nil)
	}, sample(f, 5), sample(f, 40))
}
