package simd

import (
	"hash/crc64"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCRC64GivesTheCataloguedCheckValue(t *testing.T) {
	require.Equal(t, uint64(0xe9c6d914c4b8d9ca), CRC64(0, []byte("123456789")))
}

func TestCRC64AgreesWithTheStandardLibraryAtEveryLength(t *testing.T) {
	random, table, data := rand.NewChaCha8([32]byte{}), crc64.MakeTable(jones), make([]byte, 700)
	_, _ = random.Read(data)
	for from := range data {
		crc, p := random.Uint64(), data[from:]
		want := ^crc64.Update(^crc, table, p)
		require.Equal(t, want, CRC64(crc, p), "%d bytes", len(p))
		require.Equal(t, want, crc64Portable(crc, p), "%d bytes", len(p))
	}
}
