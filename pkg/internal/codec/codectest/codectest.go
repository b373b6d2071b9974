// Package codectest checks what every binary form in pkg promises.
package codectest

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Value is a pointer to a T that has a binary form.
type Value[T any] interface {
	*T
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func marshal(tb testing.TB, v encoding.BinaryMarshaler) []byte {
	tb.Helper()
	data, err := v.MarshalBinary()
	require.NoError(tb, err)
	return data
}

// Seal appends the checksum, so that a change to the data reaches the decoder.
func Seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(bytes.Clone(data), crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

// Reload returns v after a round trip, and checks that it marshals as v does without the data.
func Reload[T any, V Value[T]](t *testing.T, v V) V {
	t.Helper()
	data, loaded := marshal(t, v), V(new(T))
	given := bytes.Clone(data)
	require.NoError(t, loaded.UnmarshalBinary(given))
	clear(given)
	require.True(t, bytes.Equal(data, marshal(t, loaded)))
	return loaded
}

// CheckGolden checks that v marshals as the hexadecimal golden, and returns what that loads as.
// It also checks that damaged copies give invalid, and leave their receiver unchanged.
func CheckGolden[T any, V Value[T]](t *testing.T, v V, golden string, invalid error) V {
	t.Helper()
	data := marshal(t, v)
	require.Equal(t, golden, hex.EncodeToString(data))
	loaded := Reload(t, v)

	unsealed := data[:len(data)-crc32.Size]
	damaged := [][]byte{Seal(append(bytes.Clone(unsealed), 0xff))}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, data[:i])
	}
	damaged = append(damaged, Seal(unsealed[:len(unsealed)-1]))
	for _, bad := range damaged {
		require.ErrorIs(t, loaded.UnmarshalBinary(bad), invalid, "%x", bad)
		require.Equal(t, data, marshal(t, loaded))
	}
	return loaded
}

// Fuzz checks that any data is either refused with nothing changed, or gives a value
// that survives a round trip and can be used.
func Fuzz[T any, V Value[T]](f *testing.F, use func(V), seeds ...V) {
	for _, seed := range seeds {
		data := marshal(f, seed)
		f.Add(data[:len(data)-crc32.Size])
	}
	before := marshal(f, seeds[0])
	f.Fuzz(func(t *testing.T, unsealed []byte) {
		v := V(new(T))
		require.NoError(t, v.UnmarshalBinary(before))
		if v.UnmarshalBinary(Seal(unsealed)) != nil {
			require.Equal(t, before, marshal(t, v))
			return
		}
		use(Reload(t, v))
	})
}
