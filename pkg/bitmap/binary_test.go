package bitmap

import (
	"bytes"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/pkg/internal/codec/codectest"
)

func sample(offsets ...uint32) *Bitmap {
	v := new(Bitmap)
	v.SetAll(offsets, true)
	v.Grow(v.Len() + 3)
	return v
}

func TestTheStoredFormKeepsOpening(t *testing.T) {
	const golden = "424c066269746d617001322200001c3a300000020000000000000001000000180000001a00000007007011eea4cd45"
	v := codectest.CheckGolden(t, sample(7, 70_000), golden, ErrBinary)
	assert.Equal(t, 2, v.Count())
	assert.True(t, v.Get(7) && v.Get(70_000))
	assert.Equal(t, 70_000/8+1+3, v.Len())
}

func TestEveryKindOfChunkAndBitsPastMaxLenComeBack(t *testing.T) {
	assert.Zero(t, codectest.Reload(t, new(Bitmap)).Len())
	v := sample(1 << 20)
	v.SetRange(0, bytes.Repeat([]byte{0xff}, chunkBytes+1))
	v.SetRange(3*chunkBytes, bytes.Repeat([]byte{0x5a}, chunkBytes))
	v.SetField(math.MaxUint32, 64, math.MaxUint64-2)
	loaded := codectest.Reload(t, v)
	assert.Equal(t, v.Len(), loaded.Len())
	assert.Zero(t, Combine(Xor, v, loaded).Count())
	_, err := v.ToRoaring()
	require.ErrorIs(t, err, ErrRoaringRange)
}

func TestMisuseIsNamed(t *testing.T) {
	v := FromBytes([]byte("ab"))
	query, err := ParseQuery("1 & 2", 2)
	require.NoError(t, err)
	for want, misuse := range map[string]func(){
		"bytes [0, 3) are not within a length of 2":               func() { v.AppendRange(nil, 0, 3) },
		"bytes [-1, 0) are not within a length of 2":              func() { v.SetRange(-1, []byte("x")) },
		"a field has 1 to 64 bits, not 65":                        func() { v.Field(0, 65) },
		"a field has 1 to 64 bits, not 0":                         func() { v.SetField(0, 0, 1) },
		"Op(99) is not an operator":                               func() { Combine(99, v) },
		"the query was not made by ParseQuery":                    func() { Group{}.Select(nil) },
		"the query was parsed for 2 bitmaps, and the group has 1": func() { Group{Bitmaps: []*Bitmap{v}}.Count(query) },
	} {
		assert.PanicsWithError(t, "bitmap: "+want, misuse)
	}
	require.EqualError(t, v.WriteRange(io.Discard, 2, 1), "bitmap: bytes [2, 1) are not within a length of 2")
}

func FuzzUnmarshalBinary(f *testing.F) {
	codectest.Fuzz(f, func(v *Bitmap) {
		v.Set(0, true)
	}, sample(7, 70_000), sample())
}
