package dump

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// The transcripts under test/ cover the replies. These tests cover what a client cannot see.

const (
	ok      = "+OK\r\n"
	footer  = "\x09\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	payload = "\x00\x01v" + footer
	now     = 1_800_000_000_000
)

type server struct {
	*dispatch.Session
	store *keyspace.Store
	log   bytes.Buffer
}

func newServer(machine int64, policy string) *server {
	s, settings := new(server), config.Default()
	settings.MaxMemoryPolicy = policy
	s.store = keyspace.New(keyspace.Options{
		Databases: 1, Budget: memory.NewBudget(machine), Journal: journal.New(&s.log),
		Clock: func() time.Time { return time.UnixMilli(now) },
	})
	s.store.SetEviction(0, policy, 5, 10, 1)
	s.Session = dispatch.NewSession(command.NewTable(Family, strs.Family, keys.Family), s.store, config.NewLive(settings))
	return s
}

func words(args []string) (all [][]byte) {
	for _, arg := range args {
		all = append(all, []byte(arg))
	}
	return all
}

func (s *server) do(args ...string) string {
	s.Run([][][]byte{words(args)})
	return string(s.Reply.Take())
}

func (s *server) assertJournalEndsWith(t *testing.T, args ...string) {
	t.Helper()
	require.NoError(t, s.store.Journal.Flush())
	want := resp.AppendCommand(nil, words(args)...)
	assert.True(t, bytes.HasSuffix(s.log.Bytes(), want), "%q", &s.log)
}

func TestRestoreIsJournalledWithAnAbsoluteExpiry(t *testing.T) {
	s := newServer(1<<30, "noeviction")
	require.Equal(t, ok, s.do("RESTORE", "k", "5000", payload, "REPLACE"))
	s.assertJournalEndsWith(t, "RESTORE", "k", strconv.Itoa(now+5000), payload, "REPLACE", "ABSTTL")
	require.Equal(t, ok, s.do("RESTORE", "k", "5", payload, "REPLACE", "ABSTTL"))
	s.assertJournalEndsWith(t, "DEL", "k")
	require.Equal(t, ok, s.do("RESTORE", "k", "5", payload, "ABSTTL"))
	s.assertJournalEndsWith(t, "DEL", "k")

	s.Tx.Mode = keyspace.Replay
	require.Equal(t, ok, s.do("RESTORE", "k", "5", payload, "ABSTTL"))
	assert.Equal(t, ":5\r\n", s.do("PEXPIRETIME", "k"), "later commands of the log still saw the key")
}

func TestRestoreChangesNothingWithoutTheMemoryOrTheType(t *testing.T) {
	roomy, small := newServer(1<<30, "noeviction"), newServer(8<<20, "noeviction")
	roomy.do("SET", "k", strings.Repeat("text", 2<<20))
	_, large, _ := strings.Cut(strings.TrimSuffix(roomy.do("DUMP", "k"), "\r\n"), "\r\n")
	small.do("SET", "k", "old")
	assert.Equal(t, "-"+string(command.ErrOOM)+"\r\n", small.do("RESTORE", "k", "0", large, "REPLACE"))
	assert.Equal(t, "-ERR Bad data format: unsupported type: array\r\n", small.do("RESTORE", "k", "0", "\x1c\x01\x01v"+footer, "REPLACE"))
	assert.Equal(t, "$3\r\nold\r\n", small.do("GET", "k"))
	small.assertJournalEndsWith(t, "SET", "k", "old")
	assert.Equal(t, ok, small.do("SET", "other", strings.Repeat("text", 1<<18)), "the reservation was given back")
}

func TestRestoreSetsTheUsageThatThePolicyTracks(t *testing.T) {
	lru, lfu := newServer(1<<30, "allkeys-lru"), newServer(1<<30, "volatile-lfu")
	for _, s := range []*server{lru, lfu} {
		require.Equal(t, ok, s.do("RESTORE", "idle", "0", payload, "IDLETIME", "1000"))
		require.Equal(t, ok, s.do("RESTORE", "hot", "0", payload, "FREQ", "100"))
	}
	assert.Equal(t, ":1000\r\n:0\r\n", lru.do("OBJECT", "IDLETIME", "idle")+lru.do("OBJECT", "IDLETIME", "hot"))
	assert.Equal(t, ":5\r\n:100\r\n", lfu.do("OBJECT", "FREQ", "idle")+lfu.do("OBJECT", "FREQ", "hot"))
}

type sink struct{ streams []resp.Stream }

func (*sink) Stage([]byte)                     {}
func (*sink) Broken() bool                     { return false }
func (s *sink) StageStream(stream resp.Stream) { s.streams = append(s.streams, stream) }

func TestALargeDumpIsStreamedLaterFromTheValueAsItWas(t *testing.T) {
	s, later := newServer(1<<30, "noeviction"), new(sink)
	s.do("SETRANGE", "k", "10000000", "end")
	want := s.do("DUMP", "k")
	s.Reply.Sink = later
	assert.Empty(t, s.do("DUMP", "k"))
	s.do("SETRANGE", "k", "10000000", "new")

	require.Len(t, later.streams, 1)
	var got strings.Builder
	n, err := later.streams[0].WriteTo(&got)
	require.NoError(t, err)
	assert.EqualValues(t, len(want), n)
	assert.Equal(t, want, got.String())
}
