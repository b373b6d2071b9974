package keyformat_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/tools/keyformat"
)

var date = time.Date(2026, time.February, 3, 0, 0, 0, 0, time.UTC)

func TestAKeyHasTheDateAndTheValuesAsTheyAre(t *testing.T) {
	f, err := keyformat.Parse("app1:{%{Platform}}:%%Y:%Y-%y-%m-%d-%j:%{a b}")
	require.NoError(t, err)
	assert.True(t, f.HasDate())
	assert.Equal(t, []string{"Platform", "a b"}, f.Columns())
	assert.Equal(t, "app1:{ios}:%Y:2026-26-02-03-034:%d", f.Key(date, "ios", "%d"))
}

func TestAStrayPercentSignIsRefused(t *testing.T) {
	for _, text := range []string{"%", "a%H", "%{", "%{}", "%{a", "%\n", "%é"} {
		_, err := keyformat.Parse(text)
		assert.ErrorContains(t, err, "must be followed by", text)
	}
}

func TestEachDayNeedsAKeyOfItsOwn(t *testing.T) {
	dates := []time.Time{date, date.AddDate(0, 0, 1)}
	keys, err := keyformat.Daily("d:%m%d", dates)
	require.NoError(t, err)
	assert.Equal(t, []string{"d:0203", "d:0204"}, keys)
	_, err = keyformat.Daily("d:%Y%m", dates)
	require.ErrorContains(t, err, "the same key")
	_, err = keyformat.Daily("d:%{platform}:%j", dates)
	assert.ErrorContains(t, err, "put a value")
}
