package server

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/poll"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// serveFaulty runs a server whose BLPOP panics once its key exists, and whose APPEND panics
// after it has made its change. It returns the address.
func serveFaulty(t *testing.T, flags ...string) string {
	t.Helper()
	settings, _, err := config.Load(append([]string{"--dir", t.TempDir(), "--save", ""}, flags...), func(string) string { return "" }, nil)
	require.NoError(t, err)
	s, err := New(settings, memory.NewBudget(256<<20), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	for _, entry := range s.table.Entries() {
		if run := entry.Run; entry.Name == "blpop" {
			entry.Run = func(c *command.Call) error {
				if c.Tx.Exists(c.Tx.Store().Key(c.Args.All()[1])) {
					panic("a bug")
				}
				return run(c)
			}
		} else if entry.Name == "append" {
			entry.Run = func(c *command.Call) error { panic(run(c)) }
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var serving sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	serving.Go(func() { assert.NoError(t, s.Serve(ctx, listener)) })
	t.Cleanup(func() { stop(); serving.Wait() })
	return listener.Addr().String()
}

func ask(t *testing.T, address, commands, want string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, _ = io.WriteString(conn, commands)
	got := make([]byte, len(want))
	_, err = io.ReadFull(conn, got)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
	return conn
}

func TestAClientThatWaitsForAKeyEndsItsTurn(t *testing.T) {
	const waiters = 100
	address := serveFaulty(t)
	for range waiters {
		ask(t, address, "PING\nBLPOP q 0\n", "+PONG\r\n")
	}
	stacks := make([]byte, 4<<20)
	stacks = stacks[:runtime.Stack(stacks, true)]
	assert.Less(t, bytes.Count(stacks, []byte("(*client).Turn(")), waiters/2)
}

func TestAClientCanBeUnblockedAsSoonAsItsCommandHasRun(t *testing.T) {
	conn, peer := net.Pipe()
	c, _ := loadedServer(t).admit(t.Context(), conn)
	defer c.close()
	defer peer.Close()
	go func() { _, _ = io.WriteString(peer, "BLPOP q 0\n") }()

	require.NotEqual(t, poll.Never, c.Turn(false))
	assert.True(t, c.blocked())
	require.True(t, c.session.Unblock(dispatch.ErrTimedOut))

	c.Turn(false)
	reply, err := bufio.NewReader(peer).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "*-1\r\n", reply)
}

func TestAPanicInACommandCostsOnlyItsConnection(t *testing.T) {
	address := serveFaulty(t)
	onWaking := ask(t, address, "PING\nBLPOP q 0\n", "+PONG\r\n")
	ask(t, address, "RPUSH q x\n", ":1\r\n")
	for _, conn := range []net.Conn{onWaking, ask(t, address, "BLPOP q 0\n", "")} {
		rest, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Empty(t, rest)
	}
	ask(t, address, "LPOP q\n", "$1\r\nx\r\n")
}

func TestAPanicInAWriteLeavesTheLogAsItWasAndTheDataAsInTheLog(t *testing.T) {
	for _, faulty := range []string{
		"APPEND k x\n", "MULTI\nSET other 1\nAPPEND k x\nEXEC\n", `EVAL "redis.call('set', 'other', 1) redis.call('append', 'k', 'x')" 0` + "\n",
	} {
		dir := t.TempDir()
		logged := func() (all string) {
			paths, _ := filepath.Glob(filepath.Join(dir, "appendonlydir", "*"))
			for _, path := range paths {
				contents, _ := os.ReadFile(path)
				all += string(contents)
			}
			return all
		}
		address := serveFaulty(t, "--dir", dir, "--appendonly", "yes")
		ask(t, address, "SET k v\n", "+OK\r\n")
		before := logged()
		_, err := io.ReadAll(ask(t, address, faulty, ""))
		require.NoError(t, err)

		var reply string
		require.Eventually(t, func() bool {
			reply, _ = bufio.NewReader(ask(t, address, "STRLEN k\n", "")).ReadString('\n')
			return !strings.HasPrefix(reply, "-LOADING")
		}, time.Minute, 10*time.Millisecond)
		assert.Equal(t, ":1\r\n", reply)
		assert.Equal(t, before, logged())
		ask(t, address, "EXISTS other\nSET later 1\n", ":0\r\n+OK\r\n")
		assert.Contains(t, logged(), "later")
	}
}
