package connections

import (
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestSortSeesAllOrNoneOfAWriteToTheKeysThatItsPatternsReach(t *testing.T) {
	t.Parallel()
	const members, rounds = 40, 300
	server := harness.Bitloom(t)
	client := server.Connect(t, harness.RESP2)
	setAll := func(value int) []string {
		command := []string{"MSET"}
		for i := range members {
			command = append(command, "w:"+strconv.Itoa(i), strconv.Itoa(value))
		}
		return command
	}
	for i := range members {
		require.NoError(t, client.Do("RPUSH", "list", strconv.Itoa(i)).Err())
	}
	require.NoError(t, client.Do(setAll(0)...).Err())

	var clients sync.WaitGroup
	for _, destination := range []string{"a", "b"} {
		sorter := server.Connect(t, harness.RESP2)
		clients.Go(func() {
			for range rounds {
				assert.Len(t, slices.Compact(sorter.Do("SORT", "list", "BY", "w:*", "GET", "w:*").Texts()), 1)
				assert.Equal(t, strconv.Itoa(members), sorter.Do("SORT", "list", "DESC", "GET", "w:*", "STORE", destination).Text)
				assert.Len(t, slices.Compact(sorter.Do("LRANGE", destination, "0", "-1").Texts()), 1)
			}
		})
	}
	defer clients.Wait()
	for round := range 3 * rounds {
		require.NoError(t, client.Do(setAll(round)...).Err())
	}
}
