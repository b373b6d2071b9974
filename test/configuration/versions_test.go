//go:build redis

package configuration

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

func TestWritesThatAnyReplicaIsSentAreInRedis70(t *testing.T) {
	redis, checked := harness.Redis(t).Connect(t, harness.RESP2), 0
	engine := scripts.New(memory.NewBudget(1<<30), slog.New(slog.DiscardHandler), "8.8.0")
	for _, c := range server.ReplayTable(engine.Functions).Entries() {
		if r := c.Replica; c.Flags&command.Write == 0 || r.Needs != 0 || r.Rewritten {
			continue
		}
		docs := redis.Do("COMMAND", "DOCS", c.FullName()).Elems
		require.Len(t, docs, 2, "Redis has no %s", c.FullName())
		fields := docs[1].Texts()
		assert.Regexp(t, `^([1-6]\.|7\.0\.)`, fields[slices.Index(fields, "since")+1], c.FullName())
		checked++
	}
	assert.NotZero(t, checked)
}
