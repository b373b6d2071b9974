package server_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

// dialogues are commands that only matter together. An empty line passes the turn to the other client.
var dialogues = []string{
	"HELLO 3\nCLIENT TRACKING ON BCAST PREFIX k\n\nSET k 1\nFLUSHALL\nCLIENT LIST\n\nCLIENT TRACKINGINFO\nRESET",
	"SUBSCRIBE __redis__:invalidate\n\nCLIENT TRACKING ON REDIRECT 1 OPTIN\nCLIENT CACHING YES\nGET k\nSET k 1\nCLIENT KILL ID 1\nGET k",
	"ACL SETUSER a on >p ~k* %R~r &c* +@all -get (+get ~g)\n\nAUTH a p\nPSUBSCRIBE c*\n\nACL DRYRUN a GET k\nACL LOG\nACL DELUSER a",
	"CONFIG SET requirepass p maxclients 2 timeout 1\nRESET\nPING\nHELLO 3 AUTH default p SETNAME a\nACL GETUSER default",
	"MONITOR\n\nCONFIG SET slowlog-log-slower-than 0 notify-keyspace-events KEA\nWATCH k\nMULTI\nCLIENT REPLY SKIP\nSET k 1\nEXEC\nSLOWLOG GET",
	"BLPOP k 0\n\nCLIENT UNBLOCK 1 ERROR\nCLIENT PAUSE 100 WRITE\nSET k 1\n\nCLIENT UNPAUSE\nWAIT 1 10",
	"SET k 1\nCONFIG SET appendonly yes latency-tracking-info-percentiles \"50 99.9\"\nBGSAVE\nWAITAOF 1 0 0\nINFO everything",
	"REPLCONF listening-port 1 capa eof\nPSYNC ? -1\nREPLCONF ACK 0\n\nSET k 1\nROLE\nWAIT 1 0",
	"REPLCONF rdb-only 1 rdb-filter-only \"functions\"\nSYNC\n\nCLIENT CAPA redirect\nFAILOVER TO a 1 FORCE TIMEOUT 1",
}

// isAdmin leaves out the commands that end the server or give it an address to follow, and all but a few on data.
func isAdmin(c *command.Command) bool {
	switch c.FullName() {
	case "shutdown", "replicaof", "slaveof":
		return false
	case "get", "set", "blpop", "wait", "waitaof":
		return true
	}
	return slices.Contains([]string{"connection", "server", "pubsub", "transactions"}, c.Group())
}

func addAdminSeeds(f *testing.F) {
	f.Helper()
	s, err := server.New(config.Default(), memory.NewBudget(1<<30), slog.New(slog.DiscardHandler))
	require.NoError(f, err)
	var lines []string
	r := rand.New(rand.NewPCG(1, 1))
	for _, c := range s.Table().Entries() {
		if isAdmin(c) {
			var quoted []string
			for _, word := range spell(r, c, "") {
				quoted = append(quoted, strconv.Quote(word))
			}
			lines = append(lines, strings.Join(quoted, " "))
		}
	}
	for name, value := range config.Default().All {
		lines = append(lines, "CONFIG SET "+name+" "+strconv.Quote(value))
	}
	for some := range slices.Chunk(lines, 10) {
		f.Add(strings.Join(some, "\n"))
	}
	for _, dialogue := range dialogues {
		f.Add(dialogue)
	}
}

// A caller is a client that connects again whenever it has been closed.
type caller struct {
	net.Conn
	// unframed is set if it has asked for a snapshot, or for replies to be left out, which as in Redis cuts EXEC's array short.
	unframed *atomic.Bool
}

func requireReplies(t *testing.T, received []byte) {
	t.Helper()
	for in := bufio.NewReader(bytes.NewReader(received)); ; {
		if _, err := in.Peek(1); err != nil {
			return
		}
		if _, err := harness.ReadReply(in); !assert.NoError(t, err, "in %.1000q", received) {
			return
		}
	}
}

// The clients are on pipes and time is simulated. Settings that name a file or an address cannot be changed.
func FuzzAdminCommandsKeepToTheProtocolAndLeaveNothingBehind(f *testing.F) {
	addAdminSeeds(f)
	f.Fuzz(func(t *testing.T, dialogue string) {
		settings, _, err := config.Load([]string{"--dir", t.TempDir(), "--save", "", "--appendonly", "no"}, func(string) string { return "" }, nil)
		require.NoError(t, err)
		synctest.Test(t, func(t *testing.T) {
			var log bytes.Buffer
			s, err := server.New(settings, memory.NewBudget(64<<20), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})))
			require.NoError(t, err)
			ctx, stop := context.WithCancel(t.Context())
			var running sync.WaitGroup
			dial, err := s.ServePipes(ctx, &running)
			require.NoError(t, err)

			connect := func() caller {
				c := caller{dial(), new(atomic.Bool)}
				running.Go(func() {
					if received, _ := io.ReadAll(c); !c.unframed.Load() {
						requireReplies(t, received)
					}
				})
				return c
			}
			speaker, other, hasReplica := connect(), connect(), false
			for line := range strings.SplitSeq(dialogue, "\n") {
				args, _ := resp.SplitWords([]byte(line))
				if len(args) == 0 {
					speaker, other = other, speaker
					continue
				}
				if c := s.Table().Find(args); c != nil {
					if !isAdmin(c) || c.Name == "failover" && hasReplica {
						continue
					}
					syncs := c.Name == "sync" || c.Name == "psync"
					hasReplica = hasReplica || syncs
					if syncs || c.FullName() == "client|reply" {
						speaker.unframed.Store(true)
					}
				}
				var words []string
				for _, arg := range args {
					words = append(words, string(arg))
				}
				_ = speaker.SetWriteDeadline(time.Now().Add(time.Second))
				if _, err := speaker.Write(harness.AppendCommand(nil, words...)); err != nil {
					speaker.Close()
					speaker = connect()
				}
				time.Sleep(20 * time.Millisecond)
			}
			time.Sleep(time.Second)
			speaker.Close()
			other.Close()
			time.Sleep(time.Second)
			assert.Empty(t, s.Leftovers())
			stop()
			running.Wait()
			assert.Empty(t, log.String())
		})
	})
}
