package bitmaps

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

func TestTheCommandsForRoaringBitmapsAreJournalledAsOlderOnes(t *testing.T) {
	var log bytes.Buffer
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30), Journal: journal.New(&log)})
	var skipped error
	s := dispatch.NewReplaySession(command.NewTable(Family, Replayed, sets.Family), store, config.NewLive(config.Default()), func(err error) { skipped = err })
	_, err := s.Replay(pipeline("SADD set a; BITCONVERT k; SETBIT k 1 1; BITCONVERT k; BITROAROP NOT out k"))
	require.NoError(t, err)
	require.NoError(t, store.Journal.Flush())

	want := resp.AppendCommand(nil, []byte("SET"), []byte("k"), nil)
	for _, args := range pipeline("SETBIT k 1 1; BITOP NOT out k") {
		want = resp.AppendCommand(want, args...)
	}
	assert.True(t, bytes.HasSuffix(log.Bytes(), want), "%q", &log)

	_, err = s.Replay(pipeline("BITCONVERT set"))
	require.NoError(t, err)
	assert.ErrorContains(t, skipped, "WRONGTYPE")
}
