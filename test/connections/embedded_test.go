package connections

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

const embeddedMachine = 256 << 20

// An embedded server runs in the test's process, which shows what no client can see.
type embedded struct {
	budget  *memory.Budget
	connect func(first ...string) *client
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func embed(t *testing.T, listener net.Listener, options ...string) embedded {
	t.Helper()
	args := append([]string{"--dir", t.TempDir(), "--save", "", "--appendonly", "no"}, options...)
	settings, _, err := config.Load(args, func(string) string { return "" }, nil)
	require.NoError(t, err)
	budget := memory.NewBudget(embeddedMachine)
	s, err := server.New(settings, budget, slog.New(slog.DiscardHandler))
	require.NoError(t, err)

	var serving sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	serving.Go(func() { assert.NoError(t, s.Serve(ctx, listener)) })
	t.Cleanup(func() { stop(); serving.Wait() })
	return embedded{budget, connector(t, listener.Addr().String())}
}

func (e embedded) buffers() int64 { return e.budget.Used() - e.budget.Data() }

// clientGoroutines reports whether any goroutine is at work for a connection.
func clientGoroutines() bool {
	var stacks strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
	return strings.Contains(stacks.String(), "server.(*client)") || strings.Contains(stacks.String(), "transport.(*Outbox)")
}

func TestClientsThatVanishLeaveNothingBehind(t *testing.T) {
	ends := map[string]func(admin, c *client){
		"closed": func(_, c *client) { c.Close() },
		"reset":  func(_, c *client) { _ = c.Conn.(*net.TCPConn).SetLinger(0); c.Close() },
		"killed": func(admin, c *client) { admin.do("CLIENT KILL ADDR " + c.LocalAddr().String()) },
	}
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			e := embed(t, listen(t))
			admin := e.connect("SETBIT sparse 400000000 1")
			admin.set("k", mebibyte)
			var clients []*client
			for _, state := range []string{
				"", "*3;$3;SET;$1;k;$9000000;" + mebibyte, "WATCH k;MULTI;SET k " + mebibyte[:60_000], "MONITOR",
				"SUBSCRIBE a b;PSUBSCRIBE *;SSUBSCRIBE c", "HELLO 3;CLIENT TRACKING ON;MGET a b",
				"CLIENT TRACKING ON BCAST PREFIX a REDIRECT 1", flood, flood + "QUIT", "GET sparse;GET sparse",
			} {
				c := e.connect()
				c.expect("PING;"+state, "PONG")
				clients = append(clients, c)
			}
			admin.awaitInfo("pubsub_clients", "1")
			require.Greater(t, e.buffers(), int64(1<<20))
			require.True(t, clientGoroutines())

			for _, c := range clients {
				end(admin, c)
			}
			for field := range strings.FieldsSeq("pubsub_channels pubsub_patterns pubsubshard_channels watching_clients " +
				"tracking_clients tracking_total_keys tracking_total_prefixes") {
				admin.awaitInfo(field, "0")
			}
			admin.awaitInfo("connected_clients", "1")
			admin.expect("FLUSHALL; QUIT", "OK", "OK")
			harness.Await(t, "the goroutines to end", func() bool { return !clientGoroutines() })
			assert.Zero(t, e.budget.Used())
		})
	}
}

func TestTrackedKeysCountAsMemoryAndTakeOnlyAShareOfIt(t *testing.T) {
	const keys, keyLength = 1000, 60_000
	e := embed(t, listen(t))
	c := cache{e.connect("HELLO 3", "CLIENT TRACKING ON"), map[string]string{}}
	for i := range keys {
		key := fmt.Sprint(i, mebibyte[:keyLength])
		c.send("EXISTS " + key)
		c.values[key] = c.nextReply().Text
	}
	c.send("PING")
	c.nextReply()
	assert.Len(t, c.values, number(t, c.info()["tracking_total_keys"]))
	assert.Greater(t, e.buffers(), int64(len(c.values)*keyLength))
	assert.InEpsilon(t, embeddedMachine/8, e.buffers(), 0.05)

	c.expect("FLUSHALL", "OK", ">[invalidate nil]")
	assert.Less(t, e.buffers(), int64(1<<20))
}
