package replication

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAFullCopyCarriesEveryKindOfValueAndSparseBitmapsCompactly(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), bitloom(t)
	replica.must("SET old 1")
	primary.must("SETBIT sparse 4294967295 1", "PFADD p a", "BF.ADD b a", "CF.ADD c a", "ID.ASSIGN d a", "SADD s a", "RPUSH l a",
		"ZADD z 1 a", "HSETEX h EX 1000 FIELDS 1 a b", "SELECT 9", "SET k v EX 1000")
	wire := newProxy(t, primary.Addr)
	replica.follow(wire.addr)
	assert.Less(t, wire.passed.Load(), int64(10_000))
	primary.must("BM.ADD m 1 2", "ID.ASSIGN d b", "ID.MARK d m c a", "ID.FORGET d b", "BF.RESERVE w 0.01 100 WINDOW 1", "BF.MADD w a b", "BF.ADD b b")
	replica.equals(primary)
}

func TestTheOldDataIsServedUntilACopyIsWhole(t *testing.T) {
	t.Parallel()
	primary, replica := bitloom(t), bitloom(t)
	primary.fill("k", 50, 10_000)
	replica.must("SET old 1")
	before, memory := replica.Contents(), replica.Info("used_memory_dataset")
	wire := newProxy(t, primary.Addr)
	wire.cutAfter(400_000)
	replica.point(wire.addr)
	replica.awaitCause("the primary closed the connection")
	require.EqualValues(t, 400_000, wire.passed.Load())
	assert.Equal(t, before, replica.Contents())
	assert.Equal(t, memory, replica.Info("used_memory_dataset"))

	watcher := replica.another()
	watcher.must("WATCH k1", "MULTI", "GET k1")
	wire.mend()
	replica.equals(primary)
	assert.Empty(t, watcher.Do("EXEC").Elems, "a copy changes every key")
}

func TestAReplicasFilesHoldTheCopyAcrossACrash(t *testing.T) {
	for _, logged := range []string{"yes", "no"} {
		t.Run("appendonly "+logged, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			primary, replica := bitloom(t), mortal(t, dir, "--appendonly", logged)
			replica.must("SET old 1", "SAVE", "SET older 1")
			primary.must("SET copied 1")
			replica.follow(primary.Addr)
			if logged == "yes" {
				primary.must("INCR streamed", "PUBLISH channel message")
				assert.Equal(t, []string{"0", "1"}, primary.Do("WAITAOF", "0", "1", "0").Texts())
			}
			replica.AwaitInfo("rdb_saves", "2")
			replica.kill()
			assert.Equal(t, primary.Contents(), mortal(t, dir, "--appendonly", logged).Contents())
			snapshot, err := os.ReadFile(filepath.Join(dir, "dump.rdb"))
			require.NoError(t, err)
			assert.Contains(t, string(snapshot), "copied")
		})
	}
}

// fakePrimary answers a handshake, sends the given bytes for PSYNC, and counts the attempts.
func fakePrimary(t *testing.T, answer string) (addr string, attempts *atomic.Int64) {
	t.Helper()
	attempts = new(atomic.Int64)
	return listen(t, func(conn net.Conn) {
		for buffer := make([]byte, 1024); ; {
			n, err := conn.Read(buffer)
			if request := string(buffer[:n]); err != nil {
				return
			} else if strings.Contains(request, "PSYNC") {
				attempts.Add(1)
				_, _ = io.WriteString(conn, answer)
			} else if !strings.Contains(request, "ACK") {
				_, _ = io.WriteString(conn, "+OK\r\n")
			}
		}
	}), attempts
}

// fullCopy is an answer to PSYNC with the given records, and no checksum.
func fullCopy(records string) string {
	file := "REDIS0009" + records + "\xff" + strings.Repeat("\x00", 8)
	return fmt.Sprintf("\n+FULLRESYNC %040d 100\r\n\n\n$%d\r\n%s", 7, len(file), file)
}

func stream(lines ...string) string {
	var wire []byte
	for _, line := range lines {
		wire = harness.AppendCommand(wire, strings.Fields(line)...)
	}
	return string(wire)
}

func TestWhatCannotBeAppliedHaltsTheLinkUntilTheNextReplicaOf(t *testing.T) {
	const copied = "\x00\x06copied\x011"
	for cause, c := range map[string]struct {
		answer string
		keys   []string
	}{
		"Bitloom lacks this command": {fullCopy(copied) + stream("SET a 1", "ARSET s 0 v", "SET b 1"), []string{"copied", "a"}},
		`["ARSET" "queued"]`:         {fullCopy("") + stream("MULTI", "SET a 1", "ARSET queued 0 v", "EXEC"), nil},
		"syntax error":               {fullCopy(copied) + stream("SET a 1", "SET b 1 NEWOPTION", "SET c 1"), []string{"copied", "a"}},
		"expected '*'":               {fullCopy(copied) + "garbage", []string{"copied"}},
		"unsupported type: array":    {fullCopy(copied + "\x1c\x01s"), []string{"old"}},
		"is in database 17":          {fullCopy("\xfe\x11" + copied), []string{"old"}},
		"selected database 17":       {fullCopy("\xfa\x0erepl-stream-db\x0217"), []string{"old"}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			addr, attempts := fakePrimary(t, c.answer)
			replica := mortal(t, "")
			replica.must("SET old 1")
			replica.point(addr)
			replica.AwaitInfo("master_link_halted", "1")
			assert.Contains(t, replica.Info("master_link_error"), cause)
			assert.Equal(t, []string{"down", "0"}, []string{replica.Info("master_link_status"), replica.Info("slave_priority")})
			assert.ElementsMatch(t, c.keys, replica.Do("KEYS", "*").Texts())
			assert.EqualValues(t, 1, attempts.Load())

			replica.point(addr)
			harness.Await(t, "a second attempt", func() bool { return attempts.Load() == 2 })
			assert.Contains(t, replica.kill(), "Replication has stopped")
		})
	}
}

func TestAnAnswerThatMakesNoSenseIsTriedAgain(t *testing.T) {
	t.Parallel()
	replica := bitloom(t)
	replica.must("SET old 1")
	for _, answer := range []string{"+CONTINUE\r\n", "+FULLRESYNC short 1\r\n", "-LOADING\r\n", fmt.Sprintf("+FULLRESYNC %040d 1\r\n$x\r\n", 1)} {
		addr, attempts := fakePrimary(t, answer)
		replica.point(addr)
		harness.Await(t, "a second attempt", func() bool { return attempts.Load() >= 2 })
		require.Equal(t, "1", replica.must("GET old"))
	}
}

func TestACommandThatFailsOnARedisReplicaTooIsCountedAndPassedOver(t *testing.T) {
	t.Parallel()
	addr, _ := fakePrimary(t, fullCopy("")+stream("RENAME k k2", "SET a 1", "MULTI", "SADD a x", "SET b 1", "EXEC", "SET c 1"))
	replica := mortal(t, "")
	replica.point(addr)
	harness.Await(t, "the last write", func() bool { return replica.must("DBSIZE") == "3" })
	assert.Equal(t, []string{"up", "2"}, []string{replica.Info("master_link_status"), replica.Info("unexpected_error_replies")})
	assert.Contains(t, replica.kill(), "no such key")
}

func TestAReplicaNeverShowsHalfOfATransaction(t *testing.T) {
	t.Parallel()
	broken := stream("MULTI", "SET a 2", "SET b 1 NEWOPTION", "SET c 1", "EXEC", "SET d 1")
	t.Run("with a log, it goes back to before", func(t *testing.T) {
		addr, _ := fakePrimary(t, fullCopy("\x00\x01a\x011")+broken)
		replica := mortal(t, t.TempDir())
		replica.point(addr)
		replica.AwaitInfo("master_link_halted", "1")
		replica.AwaitInfo("loading", "0")
		assert.Equal(t, []string{"1", "1"}, []string{replica.must("GET a"), replica.must("DBSIZE")})
	})
	t.Run("with none, it serves nothing", func(t *testing.T) {
		addr, _ := fakePrimary(t, fullCopy("")+broken)
		replica := mortal(t, "")
		replica.point(addr)
		replica.AwaitInfo("master_link_halted", "1")
		assert.Contains(t, replica.say("GET a"), "LOADING")

		primary := bitloom(t)
		primary.must("SET a 3")
		replica.follow(primary.Addr)
		assert.Equal(t, "3", replica.must("GET a"))
	})
}
