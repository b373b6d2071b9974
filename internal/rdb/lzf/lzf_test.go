package lzf

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func expanded(t *testing.T, tokens []byte) []byte {
	t.Helper()
	plain, used, ok := Expand([]byte{}, tokens, math.MaxInt)
	require.True(t, ok)
	require.Len(t, tokens, used)
	return plain
}

func TestZerosAndLiteralsOfEveryLengthExpand(t *testing.T) {
	for n := range 3 * maxCopy {
		zeros := make([]byte, n)
		require.Equal(t, zeros, expanded(t, AppendZeros(nil, n)))
		require.Equal(t, zeros, expanded(t, AppendLiteral(nil, zeros)))
		require.Len(t, AppendLiteral(nil, zeros), LiteralLen(n))
	}
}

func TestTokensDoNotDependOnEarlierPiecesEvenWhenPositionsRunOut(t *testing.T) {
	piece := bytes.Repeat([]byte("to be or not to be, "), 400)
	want, c := new(Compressor).Append(nil, piece), Compressor{end: math.MaxUint32 - 4*Window}
	for range 8 {
		require.Equal(t, want, c.Append(nil, piece))
	}
}

func FuzzAPieceExpandsToItself(f *testing.F) {
	f.Add([]byte("abcabcabcabcabc, and then abc"))
	f.Add(make([]byte, Window))
	f.Fuzz(func(t *testing.T, piece []byte) {
		piece = piece[:min(len(piece), Window)]
		require.Equal(t, string(piece), string(expanded(t, new(Compressor).Append(nil, piece))))
	})
}
