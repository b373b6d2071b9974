//go:build cgroup

package container

import (
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAScriptIsNotChargedForTheFiltersThatItUses(t *testing.T) {
	s := start(t, usualLimit)
	s.must("BF.RESERVE", "f", "0.001", "80000000")
	assert.Equal(t, "0", s.must("EVAL", `redis.call('DECRBY', 'stock', 5)
		for i = 1, 20000 do redis.call('BF.ADD', 'f', i) end
		return redis.call('INCRBY', 'stock', 5)`, "0"))
	s.reopens()

	roomy := start(t, 8<<30)
	for _, key := range []string{"a", "b"} {
		roomy.must("BF.RESERVE", key, "0.001", "550000000")
	}
	assert.Equal(t, "2", roomy.must("EVAL", `local deleted = redis.call('DEL', 'a', 'b')
		for i = 1, 200000 do local text = 'garbage' .. i end
		return deleted`, "0"))
}

func TestAScriptAsLongAsAJobQueuesRunsOnASmallMachine(t *testing.T) {
	source := "local attemptsMade = 0\n" + strings.Repeat("attemptsMade = attemptsMade + 1 -- as a job does\n", 1000) + "return attemptsMade"
	assert.Equal(t, "1000", start(t, 96*mib).must("EVAL", source, "0"))
}

func TestAScriptThatHoardsIsStopped(t *testing.T) {
	s := start(t, 160*mib)
	s.must("BF.RESERVE", "f", "0.001", "40000000")
	reply := s.Do("EVAL", "local t = {} for i = 1, 1e9 do t[i] = string.rep('x', 1000) .. i end", "0")
	assert.Contains(t, reply.Text, "OOM Script needs more memory")
	s.must("SET", "k", "v")
}

func TestALongValueIsReplacedAgainAndAgain(t *testing.T) {
	s, replica := start(t, usualLimit), start(t, usualLimit)
	for i := range 3 {
		s.must("SET", "k", noise(i, 100*mib))
	}
	replica.follow(s)
	replica.catchUp(s)
	for i := range 2 {
		s.must("SET", "k", noise(5+i, 100*mib))
		replica.catchUp(s)
		await(t, "the backlog to shrink", func() bool { return s.InfoInt("repl_backlog_histlen") < 2*mib })
	}
	s.must("SET", "k", noise(4, 100*mib), "EX", "100000")
	s.reopens()
}

func TestACommandThatTheLogCouldNotCopyIsRefused(t *testing.T) {
	s := start(t, 160*mib)
	item := noise(0, 100_000)
	reply := s.Do(repeated(command{"PFADD", "k"}, 700, func(i int) []string { return []string{item + itoa(i)} })...)
	assert.Contains(t, reply.Text, "OOM")
	assert.Equal(t, "0", s.Connect(t, harness.RESP2).Do("DBSIZE").Text)
}

func TestSlowReadersAreClosedAndOthersGoOn(t *testing.T) {
	s := start(t, usualLimit)
	s.fill(92*mib, func(step int) command {
		return repeated(command{"HSET", "h"}, 10_000, func(i int) []string { return []string{itoa(step<<20 + i), noise(i, 30)} })
	})
	s.outlastsSlowReaders(
		command{"HGETALL", "h"}, command{"DUMP", "h"}, command{"HSCAN", "h", "0", "COUNT", "4000000"},
		command{"HRANDFIELD", "h", "-4000000", "WITHVALUES"}, command{"HRANDFIELD", "h", "4000000", "WITHVALUES"})
}

func TestSlowReadersOfAStreamAreClosedAndOthersGoOn(t *testing.T) {
	s := start(t, 160*mib)
	s.fill(30*mib, growers["stream"])
	s.must("XGROUP", "CREATE", "k", "g", "0")
	s.must("XREADGROUP", "GROUP", "g", "c", "STREAMS", "k", ">")
	s.outlastsSlowReaders(
		command{"XRANGE", "k", "-", "+"}, command{"XINFO", "STREAM", "k", "FULL", "COUNT", "0"},
		command{"XREAD", "STREAMS", "k", "0"})
	s.reopens()
}

// outlastsSlowReaders has twenty clients send each command and read nothing.
func (s *server) outlastsSlowReaders(reads ...command) {
	for _, read := range reads {
		before := s.InfoInt("total_commands_processed")
		var readers []*harness.Conn
		for range 20 {
			readers = append(readers, s.stall(read...))
		}
		s.must("EXISTS", "h", "k")
		await(s.t, "some readers to be closed", func() bool {
			return s.InfoInt("total_commands_processed") > before+20 && s.InfoInt("connected_clients") < 10
		})
		await(s.t, "a write to be accepted", func() bool { return s.Do("SET", "other", noise(0, mib)).Err() == nil })
		for _, reader := range readers {
			reader.Close()
		}
		s.AwaitInfo("connected_clients", "1")
	}
}

// fillWithDays gives a server thirty bitmaps of 10 MiB, which are 60 % of the usual limit.
func (s *server) fillWithDays() {
	s.must("SET", "0", noise(0, 10*mib))
	for day := 1; day < 30; day++ {
		s.must("BITOP", "NOT", itoa(day), itoa(day-1))
	}
}

func TestAReplicaDropsAStalledReaderRatherThanAPartOfAChange(t *testing.T) {
	for name, change := range map[string]func(primary *server){
		"MULTI": func(primary *server) {
			primary.fillWithDays()
			primary.must("MULTI")
			for day := range 30 {
				primary.must("BITOP", "NOT", itoa(day), itoa(day))
			}
		},
		"BM.ADD": func(primary *server) {
			for step := range 30 {
				primary.must("APPEND", "all", noise(step, 10*mib))
			}
			primary.must("MULTI")
			primary.must(repeated(command{"BM.ADD", "all"}, 300*mib/4096, func(i int) []string { return []string{itoa(i * 8 * 4096)} })...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			primary, replica := start(t, 4*usualLimit, "--save", ""), start(t, usualLimit)
			commit := *primary
			commit.Client = primary.Connect(t, harness.RESP2)
			change(&commit)
			replica.follow(primary)
			replica.catchUp(primary)
			replica.awaitJobs()
			replica.stall("SYNC")
			replica.AwaitInfo("connected_slaves", "1")

			commit.must("EXEC")
			primary.must("SET", "after", "1")
			replica.catchUp(primary)
			assert.Equal(t, primary.Contents(), replica.Contents())
			assert.Equal(t, "1", primary.Info("sync_full"))
		})
	}
}

func TestATransactionThatAReplicaCannotHoldIsAbsent(t *testing.T) {
	primary, replica := start(t, usualLimit, "--save", ""), start(t, 160*mib)
	replica.follow(primary)
	primary.must("SET", "day", noise(0, 10*mib))
	replica.catchUp(primary)
	replica.awaitJobs()
	before := replica.Contents()

	primary.must("MULTI")
	for i := range 30 {
		primary.must("BITOP", "NOT", itoa(i), "day")
	}
	primary.Pipeline(command{"EXEC"}, command{"SET", "after", "1"})
	replica.AwaitInfo("master_link_halted", "1")
	replica.AwaitInfo("loading", "0")
	assert.Equal(t, before, replica.Contents())
	replica.reopens()
}

func TestASlowFullCopyIsDroppedRatherThanTheWriters(t *testing.T) {
	s := start(t, usualLimit)
	s.fillWithDays()
	reader := s.stall("SYNC")
	s.AwaitInfo("connected_slaves", "1")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for err := error(nil); err == nil; time.Sleep(10 * time.Millisecond) { // 500 kB/s
			_, err = io.CopyN(io.Discard, reader, 5000)
		}
	}()
	for i := range 3000 {
		s.must("SETRANGE", itoa(i/100), itoa(i%100*100_000), noise(i, 100_000))
	}
	s.AwaitInfo("connected_slaves", "0")
	reader.Close()
	<-ended
}

func TestAServerThatIsOverItsLimitMigratesALargeKey(t *testing.T) {
	s, target := start(t, 160*mib), start(t, usualLimit)
	s.fill(100*mib, growers["list"])
	want := s.Contents()
	s.must("CONFIG", "SET", "maxmemory", "1mb")
	host, port, _ := net.SplitHostPort(target.Addr)
	require.Equal(t, "OK", s.must("MIGRATE", host, port, "k", "0", "60000"))
	assert.Equal(t, "0", s.must("DBSIZE"))
	assert.Equal(t, want, target.Contents())
}

// Deleting every other small value frees few whole pages, so the heap stays larger than the count.
func TestMemoryThatDeletesHaveLeftInPiecesIsNotGivenOutAgain(t *testing.T) {
	const limit = 160 * mib
	s := start(t, limit, "--save", "")
	for _, length := range []int{600, 1500, 3000} {
		key, keys := func(i int) string { return itoa(length) + ":" + itoa(i) }, 0
		s.fill(limit, func(step int) command {
			keys += 200
			return repeated(command{"MSET"}, 200, func(i int) []string { return []string{key(200*step + i), noise(i, length)} })
		})
		for first := 0; first < keys; first += 200 {
			s.must(repeated(command{"DEL"}, 150, func(i int) []string { return []string{key(first + i/3*4 + i%3)} })...)
		}
	}
	assert.Equal(t, "PONG", s.must("PING"))
}

func TestARequestThatIsTooLargeIsRefusedBeforeItIsCopied(t *testing.T) {
	s := start(t, 128*mib)
	for _, megabytes := range []int{100, 75, 46, 42} {
		conn := s.Connect(t, harness.RESP2).Conn
		reply, err := conn.Do("SET", "k", noise(0, megabytes*mib))
		if err == nil && reply.Err() != nil {
			assert.Contains(t, reply.Text, "OOM")
		}
		conn.Close()
		assert.Equal(t, "PONG", s.must("PING"))
	}
}

func TestAPopThatTheLogCouldNotHoldIsRefused(t *testing.T) {
	s := start(t, 96*mib)
	s.fill(96*mib, growers["set"])
	members, _ := strconv.Atoi(s.must("SCARD", "k"))
	assert.Contains(t, s.Do("SPOP", "k", itoa(members-1)).Text, "OOM")
	assert.Len(t, s.Do("SPOP", "k", "2000").Elems, 2000)
}
