package transcripts

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// These differences from Redis take too many items to spell out in a transcript.

func TestACuckooFilterWithNoCapacityHoldsAHundredThousandItemsInSevenTables(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	insert := []string{"CF.INSERT", "f", "ITEMS"}
	for i := range 100_000 {
		insert = append(insert, "item:"+strconv.Itoa(i))
	}
	require.NoError(t, client.Do(insert...).Err())
	assert.Contains(t, client.Do("CF.DEBUG", "f").Text, " items:100000 deletes:0 filters:7 ")
}

func TestOneCuckooInsertStopsAtTheTableLimit(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	client.Do("CF.RESERVE", "f", "64")
	client.Do(append([]string{"CF.INSERT", "f", "ITEMS"}, slices.Repeat([]string{"x"}, 500)...)...)
	assert.Contains(t, client.Do("CF.DEBUG", "f").Text, " filters:32 ")
}

func TestOneItemAddedOverAndOverFillsACuckooFilterWhileItIsSmall(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	client.Do("CF.RESERVE", "f", "1024", "EXPANSION", "2")
	replies := client.Pipeline(slices.Repeat([][]string{{"CF.ADD", "f", "x"}}, 84)...)
	assert.Equal(t, "-Filter is full\r\n", replies[83].Raw)
	size, err := client.Do("MEMORY", "USAGE", "f").Int()
	require.NoError(t, err)
	assert.Less(t, size, int64(4<<20))
}
