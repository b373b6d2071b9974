package number

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestAShortDecimalIsWhatParseFloatReads(t *testing.T) {
	const alphabet = "01234567890123456789012345678999..-e"
	r, read := seeded.Rand(t), 0
	for range 100_000 {
		text := make([]byte, r.IntN(19))
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		if x, ok := shortDecimal(text); ok {
			want, err := strconv.ParseFloat(string(text), 64)
			require.True(t, err == nil && x == want, "%s", text)
			read++
		}
	}
	require.Greater(t, read, 10_000)
}
