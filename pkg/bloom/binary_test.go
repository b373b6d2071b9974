package bloom

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(tb testing.TB, items int) *Filter {
	tb.Helper()
	v, err := New(2, 0.01)
	require.NoError(tb, err)
	for n := range items {
		_, err := v.Add(pagedtest.Item(n))
		require.NoError(tb, err)
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c05626c6f6f6d01030000000000000002000000050000000200000008000000000000004000000000000000020000" +
		"00000000007b14ae47e17a743fe9862fb2350e2640080000000200000000000000000800000000000000400000000000" +
		"000001000000000000007b14ae47e17a643f4af7d49edef0284009000000040000000000000000246021302025702000" +
		"8003007000000eb3442ac4"
	v := codectest.CheckGolden(t, sample(t, 3), golden, ErrBinary)
	assert.Equal(t, 3, pagedtest.Hits(v, 0, 3))
	assert.Equal(t, 3, v.Len())
}

func TestALargeFilterComesBackEqualAndSparesTheClonesOfItsReceiver(t *testing.T) {
	large, old := sample(t, 100_000), sample(t, 3)
	assert.Equal(t, large.Size(), codectest.Reload(t, large).Size())
	clone, before := old.Clone(), pagedtest.Dump(old)
	data, err := large.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, old.UnmarshalBinary(data))
	assert.Equal(t, 100_000, pagedtest.Hits(old, 0, 100_000))
	assert.Equal(t, before, pagedtest.Dump(clone))
}

func TestAZeroOrReleasedValueSaysSo(t *testing.T) {
	released := sample(t, 1)
	released.Release()
	for _, v := range []*Filter{new(Filter), released} {
		_, err := v.MarshalBinary()
		require.ErrorIs(t, err, ErrUnusable)
		_, err = v.Add(nil)
		require.ErrorIs(t, err, ErrUnusable)
		require.ErrorIs(t, v.Merge(), ErrUnusable)
		require.ErrorIs(t, sample(t, 1).Merge(v), ErrUnusable)
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Contains(nil) })
		assert.PanicsWithValue(t, ErrUnusable, func() { v.Clone() })
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Filter) {
		_, _ = v.AddHash(HashOf(nil), pagedtest.AdmitUpTo(1<<18))
	}, sample(f, 3), sample(f, 40))
}
