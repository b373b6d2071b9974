//go:build clients

package clients

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestBullRunsJobsByPriorityWithDelaysAndRetries(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t)
	queue := program{argv: []string{"node", "testdata/queue-bull.mjs"}, env: []string{"REDIS_URL=redis://" + server.Addr}}
	assert.JSONEq(t, `{
		"paused":  3,
		"order":   ["high", "middle", "low", "delayed", "retried", "retried", "doomed"],
		"results": [3, 4, 6, 7, 7, "mailbox full"],
		"counts":  {"waiting": 0, "active": 0, "completed": 5, "failed": 1, "delayed": 0, "paused": 0}
	}`, queue.output(t))
	assert.Contains(t, server.Connect(t, harness.RESP2).Do("INFO", "commandstats").Text, "cmdstat_brpoplpush:")
}
