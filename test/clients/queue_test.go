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

func TestBullMQRunsJobsAndTellsOfThemInAStream(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t)
	queue := program{argv: []string{"node", "testdata/queue-bullmq.mjs"}, env: []string{"REDIS_URL=redis://" + server.Addr}}
	assert.JSONEq(t, `{
		"results":  [5, 7, 5, "mailbox full"],
		"progress": ["plain", "delayed", "retry"],
		"counts":   {"completed": 3, "failed": 1, "waiting": 0}
	}`, queue.output(t))
}

func TestRQRunsJobsAndKeepsTheirResultsInStreams(t *testing.T) {
	t.Parallel()
	env := []string{"RQ_REDIS_URL=redis://" + harness.Bitloom(t).Addr}
	for _, id := range []string{"3", "5"} {
		program{argv: []string{"rq", "enqueue", "--job-id", id, "math.factorial", ":" + id}, env: env}.output(t)
	}
	program{argv: []string{"rq", "worker", "--burst"}, env: env}.output(t)

	// Debian installs RQ for its own Python.
	results := program{argv: []string{"/usr/bin/python3"}, env: env, input: `
import os, redis, rq.job
connection = redis.from_url(os.environ["RQ_REDIS_URL"])
print([rq.job.Job.fetch(id, connection).latest_result().return_value for id in "35"])`}
	assert.Equal(t, "[6, 120]\n", results.output(t))
}

func TestSidekiqRunsJobsThatQueueOthers(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t)
	program{argv: []string{"ruby", "testdata/queue-sidekiq.rb"}, env: []string{"REDIS_URL=redis://" + server.Addr}}.output(t)
	client := server.Connect(t, harness.RESP2)
	assert.Equal(t, []string{"2", "1", "0"}, client.Do("LRANGE", "counted", "0", "-1").Texts())
	assert.Equal(t, "3", client.Do("GET", "stat:processed").Text)
}
