package replication

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A recording is a primary that says the same whatever it is asked.
type recording struct {
	net.Conn
	said io.Reader
}

func (r recording) Read(p []byte) (int, error)     { return r.said.Read(p) }
func (recording) Write(p []byte) (int, error)      { return len(p), nil }
func (recording) SetReadDeadline(time.Time) error  { return nil }
func (recording) SetWriteDeadline(time.Time) error { return nil }

type unlisted struct{}

func (unlisted) Applied(int64) {}
func (unlisted) Close()        {}

// replicaWithAKey has files in memory, and is never run, so it dials nobody.
func replicaWithAKey(t *testing.T) (n *Node, oldKey func() string) {
	t.Helper()
	s, _, err := config.Load([]string{"--save", "", "--appendonly", "no"}, func(string) string { return "" }, nil)
	require.NoError(t, err)
	settings, log := config.NewLive(s), slog.New(slog.DiscardHandler)
	store := keyspace.New(keyspace.Options{Databases: 2, Shards: 2, Budget: memory.NewBudget(64 << 20)})
	session := dispatch.NewSession(command.NewTable(strs.Family), store, settings)
	run := func(line string) string {
		session.Run([][][]byte{bytes.Fields([]byte(line))})
		return string(session.Reply.Take())
	}
	run("SET old kept")
	return New(Options{
		Store: store, Settings: settings, Log: log, Families: []command.Family{strs.Family, dispatch.Transactions},
		Files:       persist.New(persist.Options{FS: disktest.New(s.Dir), Store: store, Settings: settings, Log: log}),
		Served:      func() *command.Table { return command.NewTable() },
		Enlist:      func(context.Context, net.Conn, *dispatch.Session) Client { return unlisted{} },
		AwaitResume: func(context.Context) {},
	}), func() string { return run("GET old") }
}

func FuzzAReplicaTakesAWholeCopyOrKeepsItsData(f *testing.F) {
	const (
		snapshot = "REDIS0011\xfa\x0erepl-stream-db\x011\xfe\x00\x00\x01k\x01v\xff\x00\x00\x00\x00\x00\x00\x00\x00"
		stream   = "*1\r\n$5\r\nMULTI\r\n*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n*1\r\n$4\r\nEXEC\r\n*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n"
	)
	id := strings.Repeat("a", idLen)
	greeting := "+OK\r\n+OK\r\n-ERR unknown\r\n\n"
	f.Add(fmt.Sprintf("%s+FULLRESYNC %s 7\r\n\n$%d\r\n%s", greeting, id, len(snapshot), snapshot), stream, false)
	f.Add(fmt.Sprintf("%s+FULLRESYNC %s 0\r\n$EOF:%[2]s\r\n%s%[2]s", greeting, id, snapshot), stream, true)
	f.Add(greeting+"+CONTINUE "+id+"\r\n", stream, true)
	f.Fuzz(func(t *testing.T, handshake, stream string, hasHistory bool) {
		n, oldKey := replicaWithAKey(t)
		n.history.kept = hasHistory
		c := &connection{link: &link{Node: n}, socket: recording{said: io.MultiReader(strings.NewReader(handshake), strings.NewReader(stream))}}
		c.in = bufio.NewReader(c)
		data := n.Store.Budget.Data()
		answer, err := c.introduce()
		if err == nil {
			err = c.synchronise(t.Context(), answer)
		}
		if c.awaitSaved(); err != nil {
			require.Equal(t, "$4\r\nkept\r\n", oldKey())
			require.Equal(t, data, n.Store.Budget.Data())
			return
		}
		require.Len(t, n.history.id, idLen)
		require.Equal(t, c.copied, oldKey() != "$4\r\nkept\r\n")
		start := n.backlog.End()
		require.Error(t, c.applyStream(t.Context()))
		require.LessOrEqual(t, n.backlog.End()-start, int64(len(handshake)+len(stream)))
	})
}
