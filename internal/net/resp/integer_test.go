package resp

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryByteAtEveryPlaceOfAnIntegerIsChecked(t *testing.T) {
	for _, number := range []string{"1928", "19283", "192837", "1928374", "19283746", "90817263549", "-99999999"} {
		for at := range len(number) * 256 {
			text := []byte(number)
			text[at/256] = byte(at)
			want, err := strconv.ParseInt(string(text), 10, 64)
			n, ok := ParseInt(text)
			require.Equal(t, err == nil && strconv.FormatInt(want, 10) == string(text), ok, "%q", text)
			require.True(t, !ok || n == want, "%q", text)
		}
	}
}
