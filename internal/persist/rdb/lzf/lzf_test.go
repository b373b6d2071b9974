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

// expandPlainly copies a byte at a time, and stops at a token that is cut short.
func expandPlainly(tokens []byte) (plain []byte, ok bool) {
	for len(tokens) > 1 {
		n, size := int(tokens[0]>>5), 2
		switch n {
		case 0:
			size += int(tokens[0])
		case 7:
			n, size = n+int(tokens[1]), 3
		}
		if len(tokens) < size {
			break
		}
		if back := 1 + 256*int(tokens[0]%32) + int(tokens[size-1]); n == 0 {
			plain = append(plain, tokens[1:size]...)
		} else if back > len(plain) {
			return plain, false
		} else {
			for range n + 2 {
				plain = append(plain, plain[len(plain)-back])
			}
		}
		tokens = tokens[size:]
	}
	return plain, true
}

func FuzzAnyTokensExpandInStepsAsTheyDoPlainly(f *testing.F) {
	f.Add([]byte("\x02abc\x20\x01\xe0\x09\x00\x00\x00\xe0\xff\x00\x3f"), uint8(3))
	f.Fuzz(func(t *testing.T, tokens []byte, step uint8) {
		want, sound := expandPlainly(tokens)
		var plain []byte
		ok := true
		for used := 1; ok && used > 0; tokens = tokens[used:] {
			plain, used, ok = Expand(plain, tokens, len(plain)+1+int(step))
		}
		require.Equal(t, sound, ok)
		require.Equal(t, string(want), string(plain))
	})
}
