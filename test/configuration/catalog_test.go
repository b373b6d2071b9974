package configuration

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestTheSyntaxOfEveryCommandParses(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP3)
	names := client.Do("COMMAND", "LIST").Texts()
	require.Subset(t, names, []string{"get", "config|get"})
	for _, name := range names {
		docs := client.Do("COMMAND", "DOCS", name)
		if assert.NoError(t, docs.Err()) {
			assert.Equal(t, name, docs.Elems[0].Text)
		}
	}
}

func TestEveryListingHasEveryCommand(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	count := client.Do("COMMAND", "COUNT").Text
	assert.Equal(t, count, strconv.Itoa(len(client.Do("COMMAND").Elems)))
	assert.Equal(t, count, strconv.Itoa(len(client.Do("COMMAND", "INFO").Elems)))
	assert.Equal(t, count, strconv.Itoa(len(client.Do("COMMAND", "DOCS").Elems)/2))
}
