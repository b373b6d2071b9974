package strs

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// The tests under test/ cover the replies. These cover what a client cannot see.

type session struct{ *dispatch.Session }

func newSession(o keyspace.Options) session {
	o.Databases, o.Budget = 1, memory.NewBudget(1<<30)
	return session{dispatch.NewSession(command.NewTable(Family, keys.Family), keyspace.New(o), config.NewLive(config.Default()))}
}

func (s session) do(line string) string {
	s.Run([][][]byte{bytes.Fields([]byte(line))})
	return string(s.Reply.Take())
}

func TestTheJournalReplaysLaterToTheSameState(t *testing.T) {
	var log bytes.Buffer
	now, random, writes := time.UnixMilli(1e12), seeded.Rand(t), journal.New(&log)
	primary := newSession(keyspace.Options{Journal: writes, Clock: func() time.Time { return now }})
	replica := newSession(keyspace.Options{})
	replica.Tx.Mode = keyspace.Replay
	lines := strings.Split("SET a 1 PX 5,SET a 2 KEEPTTL,SET a 3 IFEQ 1 EXAT 1,SETNX a 4,PSETEX a 9 5,GETSET a 6,GETDEL a,"+
		"GETEX a PX 7,GETEX a PERSIST,GETEX a EXAT 1,DELEX a IFNE 1,MSET a 1 b 2,MSETNX a 1 b 2,MSETEX 2 a 1 b 2 XX PX 4,"+
		"MSETEX 2 a 1 b 2 KEEPTTL,MSETEX 2 a 1 b 2 XX EXAT 1,INCR a,INCRBYFLOAT a 2,INCREX a PX 6 ENX,INCREX a PERSIST,"+
		"INCREX a UBOUND 3 SATURATE,INCREX a EXAT 1,RENAME a b,RENAMENX a b,COPY a b,COPY a b REPLACE", ",")
	for range 3000 {
		name := func() string { return fmt.Sprint(" k", random.IntN(3)) }
		line := strings.NewReplacer(" a", name(), " b", name()).Replace(lines[random.IntN(len(lines))])
		now = now.Add(time.Millisecond)
		primary.do(line)
		const state = "MGET k0 k1 k2"
		want := primary.do(state)
		require.NoError(t, writes.Flush())
		for reader := redcon.NewReader(&log); ; {
			c, err := reader.ReadCommand()
			if err != nil {
				break
			}
			if string(c.Args[0]) != "SELECT" { // which these families lack
				require.NotRegexp(t, "^-", replica.do(string(bytes.Join(c.Args, []byte(" ")))), "%q", c.Args)
			}
		}
		require.Equal(t, want, replica.do(state), line)
		for _, name := range []string{"k0", "k1", "k2"} {
			require.Equal(t, primary.do("PEXPIRETIME "+name), replica.do("PEXPIRETIME "+name), line)
		}
	}
}

func TestAWriteThatWouldPassMaxMemoryChangesNothing(t *testing.T) {
	s, large := newSession(keyspace.Options{}), strings.Repeat("x", 60_000)
	s.Tx.Store().SetEviction(100_000, "noeviction", 5, 10, 1)
	s.do("SET a " + large)
	for _, line := range []string{"COPY a b", "MSET c 1 b " + large, "GETSET b " + large, "SETEX b 10 " + large} {
		assert.Equal(t, "-"+string(command.ErrOOM)+"\r\n", s.do(line))
	}
	assert.Equal(t, ":0\r\n", s.do("EXISTS b c"))
	assert.Equal(t, "+OK\r\n", s.do("RENAME a b"))
}

func TestCommonCommandsDoNotAllocate(t *testing.T) {
	for _, policy := range []string{"noeviction", "allkeys-lru", "allkeys-lfu"} {
		s := newSession(keyspace.Options{})
		s.Tx.Store().SetEviction(0, policy, 5, 10, 1)
		for _, line := range []string{"SET a 1000 EX 100", "GET a", "INCR a", "MSET a 1000 b 2", "MGET a b", "GETEX a"} {
			commands := [][][]byte{bytes.Fields([]byte(line))}
			assert.Zero(t, heaptest.Allocations(t, 100, func() {
				s.Run(commands)
				s.Reply.Take()
			}), "%s under %s", line, policy)
		}
	}
}
