package server

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/upstream"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/memory"
)

func servedEntries(t *testing.T) []*command.Command {
	t.Helper()
	s, err := New(config.Default(), memory.NewBudget(1<<30), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return s.Table().Entries()
}

func takesKeys(c *command.Command) bool {
	return (c.Keys.First > 0 || c.Keys.Find != nil) && c.Flags&command.PubSub == 0
}

func TestEveryEntryWithKeysSaysWhatItDoesToThem(t *testing.T) {
	for _, c := range servedEntries(t) {
		if takesKeys(c) && c.Flags&command.ReadOnly == 0 {
			assert.NotZero(t, c.Use, "%s needs a Use", c.FullName())
		}
		if takesKeys(c) && c.Group() != "server" {
			assert.NotEmpty(t, c.ACL, "%s or its family needs an ACL category", c.FullName())
		}
		if index, single := c.Keys.Single(); single {
			assert.Less(t, index, max(c.Arity, -c.Arity), "the arity of %s lets its key be missing", c.FullName())
		}
	}
}

func TestEveryWriteSaysHowItReachesAReplicaThatIsNotBitloom(t *testing.T) {
	theirs := upstream.Commands()
	for _, c := range servedEntries(t) {
		name, r := c.FullName(), c.Replica
		if c.Flags&command.Write == 0 || !assert.NotNil(t, r, "%s needs a Replica", name) {
			continue
		}
		if !r.Rewritten && r.Needs&(feature.Extensions|feature.Dictionaries) == 0 {
			assert.NotEmpty(t, theirs[name], "Redis has no %s", name)
		}
		if c.Group() == command.ModuleGroup {
			assert.NotZero(t, r.Needs&feature.RedisBloom, "%s needs RedisBloom", name)
		}
		if r.Needs&feature.Extensions != 0 || r.NeedsIn != nil || r.Ambiguous != nil {
			assert.NotNil(t, r.Restate, "%s needs a Restate", name)
		}
	}
}

func TestEveryEntryThatTakesAPasswordOrAChannelSaysWhere(t *testing.T) {
	for _, c := range servedEntries(t) {
		if strings.Contains(c.Syntax, "password") {
			assert.NotNil(t, c.SecretFrom, "%s needs a SecretFrom", c.FullName())
		}
		if c.Flags&command.PubSub != 0 && c.Flags&(command.DenyOOM|command.MayReplicate) != 0 { // it subscribes or publishes
			assert.NotNil(t, c.Channels, "%s needs Channels", c.FullName())
		}
	}
}
