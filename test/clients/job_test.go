//go:build clients

package clients

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

// Every client does the same job and reports its results in this form.
//
// One pipeline logs in 1,000 multiples of 2 on Monday and 1,000 multiples of 3 on Tuesday, and adds
// 1,000 visitors to a HyperLogLog. One transaction counts those who came on both days, the 334
// multiples of 6 below 2,000, and updates a hash and a set. Then come the filters and a read for
// each type of reply. The HyperLogLog's figures are those of Redis 8.8.
const jobResults = `{
	"pipelined": [3000, 983],
	"committed": [375, 334, 1, 2, 2],
	"visitors":  1001,
	"bytes":     "820820",
	"streaks":   {"ann": "2"},
	"winners":   ["ann", "bob"],
	"seen":      [true, false],
	"deleted":   [true, false],
	"missing":   null,
	"refusal":   "WRONGTYPE Operation against a key holding the wrong kind of value"
}`

// checkJob runs a job that is given a server's URL and returns its results: once with the client's
// defaults, and once with a password and a database, which each client sends in its own way.
func checkJob(t *testing.T, job func(t *testing.T, url string) string) {
	t.Helper()
	t.Run("defaults", func(t *testing.T) {
		assert.JSONEq(t, jobResults, job(t, "redis://"+harness.Bitloom(t).Addr))
	})
	t.Run("password and database", func(t *testing.T) {
		server := harness.Bitloom(t, "--requirepass", "sesame")
		assert.JSONEq(t, jobResults, job(t, "redis://default:sesame@"+server.Addr+"/3"))

		client := server.Connect(t, harness.RESP2)
		mustAll(t, client, "AUTH sesame", "SELECT 3")
		assert.Equal(t, "334", client.Do("BITCOUNT", "both").Text)
	})
}

func TestClientsInOtherLanguagesDoTheCountingJob(t *testing.T) {
	for name, argv := range map[string][]string{
		"redis-py":   {"python3", "testdata/job.py"},
		"node-redis": {"node", "testdata/job-node-redis.mjs"},
		"ioredis":    {"node", "testdata/job-ioredis.mjs"},
		"redis-rb":   {"ruby", "testdata/job.rb"},
		"phpredis":   {"php", "testdata/job.php"},
	} {
		t.Run(name, func(t *testing.T) {
			checkJob(t, func(t *testing.T, url string) string {
				t.Helper()
				return program{argv: argv, env: []string{"REDIS_URL=" + url}}.output(t)
			})
		})
	}
}

func TestRedisPyServesReadsFromItsCacheUntilAnotherClientWrites(t *testing.T) {
	server := harness.Bitloom(t)
	reads := program{argv: []string{"python3", "testdata/cache.py"}, env: []string{"REDIS_URL=redis://" + server.Addr}}
	assert.Equal(t, "first read: b'\\x80'\nsecond read: b'\\x80'\nafter the write: b'\\x81'\n", reads.output(t))

	stats := server.Connect(t, harness.RESP2).Do("INFO", "commandstats").Text
	assert.Contains(t, stats, "cmdstat_get:calls=2,", "only the first and last reads reach the server")
}
