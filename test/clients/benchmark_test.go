//go:build clients

package clients

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisBenchmarkRunsItsDefaultList(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t)
	output := program{argv: []string{"redis-benchmark", "-u", "redis://" + server.Addr, "-n", "200", "-c", "4", "--csv"}}.output(t)
	assert.Contains(t, output, `"XADD"`)

	client := server.Connect(t, harness.RESP2)
	assert.Equal(t, "200", client.Do("XLEN", "mystream").Text)
	assert.Equal(t, "0", client.Info("total_error_replies"))
}
