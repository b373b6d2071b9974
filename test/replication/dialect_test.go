package replication

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// streamOf returns what a client of SYNC is sent after its snapshot, while write runs.
func streamOf(primary *server, write func()) string {
	t, end := primary.t, []byte(stream("SET the end"))
	t.Helper()
	old, copies := primary.another(), primary.number("sync_full")
	require.NoError(t, old.Conn.Send(command{"SYNC"}))
	primary.AwaitInfo("sync_full", strconv.Itoa(copies+1))
	write()
	primary.must("SET the end")
	var received []byte
	for buffer := make([]byte, 4096); !bytes.HasSuffix(received, end); {
		n, err := old.Conn.Read(buffer)
		require.NoError(t, err)
		received = append(received, buffer[:n]...)
	}
	header, rest, _ := bytes.Cut(received, []byte("\r\n"))
	length, err := strconv.Atoi(string(header[1:]))
	require.NoError(t, err)
	return string(rest[length : len(rest)-len(end)])
}

func TestTheStreamAfterEveryCopyStartsBySelectingItsDatabase(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	primary.must("SELECT 3")
	for range 2 {
		assert.Equal(t, stream("SELECT 3"), streamOf(primary, func() {}))
	}
}

func TestScoresThatValkeyCannotReadAreSentInDecimal(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	assert.Equal(t,
		stream("SELECT 0", "zadd 0x1 NX 16 0x2 1.50 b -0.5 c 3 d", "zincrby 0x1 1 0x2", "zremrangebyscore 0x1 (1 2", "zremrangebyscore 0x1 3 3"),
		streamOf(primary, func() {
			primary.must("ZADD 0x1 NX 0x10 0x2 1.50 b -0X.8 c 3 d", "ZINCRBY 0x1 0x1 0x2", "ZREMRANGEBYSCORE 0x1 (0x1 2")
			primary.Do("ZREMRANGEBYSCORE", "0x1", "3", " 3")
		}))
	primary.must("ZADD z 1 a")
	for _, store := range []string{"ZUNIONSTORE u 1 z WEIGHTS 0x2", "ZINTERSTORE u 1 z WEIGHTS 0x2", "ZRANGESTORE u z 0 (0x2 BYSCORE"} {
		assert.Contains(t, streamOf(primary, func() { primary.must(store) }), "\nRESTORE\r\n", store)
	}
}

func TestAnOldReplicaIsToldTheLengthAndSentOnlyOldCommands(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	primary.fill("k", 100, 10)
	primary.must("SETBIT b 1000000 1")
	assert.Equal(t,
		stream("SELECT 0", "HSET h f 1.5", "BITFIELD b SET u1 7 0 SET u1 1000000 0", "DEL k1", "SET n 1", "HDEL h f", "SET after 1"),
		streamOf(primary, func() {
			assert.Contains(t, primary.say("HSETEX h EX 99 FIELDS 1 f v"), "need Redis 8")
			primary.must("HINCRBYFLOAT h f 1.5", "BM.REM b 7 1000000 2000000", "DELEX k1", "INCREX n", "HGETDEL h FIELDS 1 f", "SET after 1 IFNE 2")
		}))
}

func TestAResultThatDependsOnUnspecifiedOrderIsSentInPlaceOfItsCommand(t *testing.T) {
	t.Parallel()
	primary := bitloom(t)
	primary.must("RPUSH l 0x2 1", "ZADD z 1 a")
	for _, store := range []string{"SORT l STORE d", "SORT l STORE other BY w:* ALPHA STORE d", "ZUNIONSTORE d 3 z z z", "ZINTERSTORE d 2 z z WEIGHTS 0 1"} {
		assert.Contains(t, streamOf(primary, func() { primary.must(store) }), "\nRESTORE\r\n$1\r\nd\r\n", store)
	}
	assert.Equal(t, stream("SELECT 0", "DEL d", "ZUNIONSTORE d 2 z z"),
		streamOf(primary, func() { primary.must("SORT l", "SORT none STORE d", "SORT none STORE d", "ZUNIONSTORE d 2 z z") }))
}

func TestWhatIsRestatedForAnotherServerStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	primary, follower := mortal(t, t.TempDir(), "--replicas-have-redisbloom", "yes"), bitloom(t)
	follower.follow(primary.Addr)
	require.NoError(t, primary.another().Conn.Send(command{"SYNC"}))
	harness.Await(t, "the other replica", func() bool { return strings.Count(primary.must("INFO replication"), "state=online") == 2 })
	primary.must("TOPK.RESERVE top 50 2000 7 0.9")
	logged, sent := primary.number("aof_current_size"), primary.number("master_repl_offset")
	for i := range 100 {
		primary.must("TOPK.ADD top u" + strconv.Itoa(i))
	}
	primary.must("MSETEX 2 a 1 b 2 EX 1000")
	add := command{"BM.ADD", "day"}
	for offset := range 3000 {
		add = append(add, strconv.Itoa(7*offset))
	}
	require.NoError(t, primary.Do(add...).Err())
	assert.Less(t, primary.number("aof_current_size")-logged, 50_000)
	assert.Greater(t, primary.number("master_repl_offset")-sent, 200_000)
	follower.equals(primary)

	want := primary.Contents()
	primary.kill()
	assert.Equal(t, want, mortal(t, primary.Dir).Contents())
}
