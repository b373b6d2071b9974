package hll

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	sparseHeader = "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"
	denseHeader  = "HYLL\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"
)

func TestParseTellsForeignBytesFromCorruptOnes(t *testing.T) {
	zeros := strings.Repeat("\x00", len(packed{}))
	for name, c := range map[string]struct {
		input string
		want  error
	}{
		"nothing":          {"", ErrNotSketch},
		"short header":     {sparseHeader[:15], ErrNotSketch},
		"wrong magic":      {"X" + sparseHeader[1:] + "\x7f\xff", ErrNotSketch},
		"unknown encoding": {"HYLL\x02" + denseHeader[5:] + zeros, ErrNotSketch},
		"short dense":      {denseHeader + zeros[1:], ErrNotSketch},
		"long dense":       {denseHeader + zeros + "\x00", ErrNotSketch},
		"impossible rank":  {denseHeader + zeros[1:] + "\xd0", ErrCorrupt},
		"highest rank":     {denseHeader + zeros[1:] + "\xcc", nil},
		"no runs":          {sparseHeader, ErrCorrupt},
		"too few":          {sparseHeader + "\x7f\xfe", ErrCorrupt},
		"too many":         {sparseHeader + "\x7f\xff\x80", ErrCorrupt},
		"half a run":       {sparseHeader + "\x7f\xff\x40", ErrCorrupt},
		"sum wraps around": {sparseHeader + strings.Repeat("\x7f\xff", 1<<18+1), ErrCorrupt},
	} {
		_, err := Parse([]byte(c.input))
		assert.ErrorIs(t, err, c.want, name)
	}
}

func FuzzAParsedSketchKeepsItsBytesAndActsLikeADenseOne(f *testing.F) {
	for _, n := range []int{0, 3, 300, 1640, 5000} {
		f.Add(filled(0, n).AppendBytes(nil), uint8(n), uint16(DefaultSparseLimit))
	}
	f.Add([]byte("HYLL\x01odd\x07\x00\x00\x00\x00\x00\x00\x00\x7f\xff"), uint8(9), uint16(20))
	f.Add([]byte(sparseHeader+strings.Repeat("\x40\x00", Registers)), uint8(200), uint16(0))
	f.Add([]byte(sparseHeader+strings.Repeat("\x40\x7f", Registers/128)), uint8(200), uint16(9000))
	f.Add([]byte(sparseHeader+strings.Repeat("\x80", Registers)), uint8(200), uint16(60_000))
	f.Fuzz(func(t *testing.T, p []byte, adds uint8, limit uint16) {
		s, err := Parse(p)
		if err != nil {
			require.Nil(t, s)
			return
		}
		require.Equal(t, p, s.AppendBytes(nil))
		require.Len(t, p, s.Len())
		require.LessOrEqual(t, s.Len(), MaxLen)

		s.SetSparseLimit(int(limit))
		dense, other, items := s.Clone(), filled(1, int(adds)), itemsFrom(int(limit))
		dense.MakeDense()
		for range adds {
			item := items.next()
			s.Prefetch(item)
			require.Equal(t, dense.Add(item), s.Add(item))
			want, _ := dense.Count()
			got, _ := s.Count()
			require.Equal(t, want, got)
		}
		s.Merge(unionOf(other))
		require.Equal(t, unionOf(dense, other).registers, unionOf(reparsed(t, s)).registers)
	})
}
