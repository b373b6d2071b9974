package connections

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestKeysListsEveryMatchHoweverManyThereAre(t *testing.T) {
	t.Parallel()
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	var want []string
	for _, count := range []int{4096, 4097} {
		set := []string{"MSET", "other", "v"}
		for len(want) < count {
			name := "k" + strconv.Itoa(len(want))
			want, set = append(want, name), append(set, name, "v")
		}
		require.NoError(t, client.Do(set...).Err())
		slices.Sort(want)
		assert.Equal(t, want, slices.Sorted(slices.Values(client.Do("KEYS", "k*").Texts())))
	}
}
