package hll

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(items int) *Sketch {
	v := New()
	for n := range items {
		v.Add(fmt.Append(nil, n))
	}
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c03686c6c01b80b48594c4c0100000000000000000000805d668056408c48608c43f37c411366"
	v := codectest.CheckGolden(t, sample(3), golden, ErrBinary)
	count, err := v.Count()
	require.NoError(t, err)
	assert.EqualValues(t, 3, count)
}

func TestADenseSketchAndASparseLimitComeBack(t *testing.T) {
	dense := sample(20_000)
	assert.Equal(t, dense.AppendBytes(nil), codectest.Reload(t, dense).AppendBytes(nil))
	tight := New()
	tight.SetSparseLimit(0)
	loaded := codectest.Reload(t, tight)
	loaded.Add(nil)
	assert.True(t, loaded.IsDense())
}

func TestAZeroValueSaysSo(t *testing.T) {
	v := new(Sketch)
	_, err := v.MarshalBinary()
	require.ErrorIs(t, err, ErrUnusable)
	assert.PanicsWithValue(t, ErrUnusable, func() { v.Add(nil) })
	assert.PanicsWithValue(t, ErrUnusable, func() { v.Merge(new(Union)) })
	assert.PanicsWithValue(t, ErrUnusable, func() { v.AppendBytes(nil) })
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Sketch) {
		v.Add(nil)
		_, _ = v.Count()
	}, sample(3), sample(20_000))
}
