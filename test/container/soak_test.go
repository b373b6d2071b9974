//go:build cgroup

package container

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

var runs = flag.Int("runs", 4, "how many runs the soak makes")

// Each run fills a primary and its replica with random work until writes are refused or keys are
// evicted, kills the primary in the middle of that, goes on, and then compares all three states.
func TestSoak(t *testing.T) {
	for run := range *runs {
		t.Run(fmt.Sprint("run ", run), func(t *testing.T) { soak(t, seeded.Stream(t, run)) })
	}
}

func soak(t *testing.T, random *rand.Rand) {
	t.Helper()
	limit := pick(random, 96, 128, 160) * mib
	policy := pick(random, "noeviction", "noeviction", "allkeys-lru")
	flags := []string{"--auto-aof-rewrite-min-size", pick(random, "8mb", "64mb"), "--maxmemory-policy", policy}
	primary, replica := start(t, limit, flags...), start(t, limit)

	work(primary, replica, random, primary.kill)
	primary.launch()
	peak := work(primary, replica, random, func() {})
	t.Logf("%d MiB, %s: at most %d MiB were in use", limit/mib, policy, peak/mib)

	// From here on the data stands still, even where reading it takes the last of the memory.
	primary.options.Args = nil
	primary.must("CONFIG", "SET", "maxmemory-policy", "noeviction")
	await(t, "the clients to leave", func() bool { return strings.Count(primary.must("CLIENT", "LIST", "TYPE", "normal"), "\n") == 1 })
	replica.catchUp(primary)
	want := replica.Contents()
	require.NotEmpty(t, want)
	require.Equal(t, want, primary.Contents())
	if random.IntN(2) == 0 {
		primary.rewriteLog()
	}
	replica.awaitJobs()
	for _, s := range []*server{primary, replica} {
		s.kill()
		s.launch()
		require.Equal(t, want, s.Contents())
	}
}

// work runs three clients until memory has been full for a while, and calls interrupt before it stops
// them. It returns the most memory that was in use.
func work(primary, replica *server, random *rand.Rand, interrupt func()) (peak int) {
	t := primary.t
	replica.follow(primary)
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for range 3 {
		w := &worker{Rand: rand.New(rand.NewPCG(random.Uint64(), 0)), t: t, limit: primary.limit, addr: primary.Addr, replica: replica.Addr}
		clients.Go(func() { w.run(ctx) })
	}
	var fullSince time.Time
	await(t, "the memory to be full for a while", func() bool {
		conn, err := harness.Dial(primary.Addr, harness.RESP2)
		require.NoError(t, err)
		defer conn.Close()
		info, _ := conn.Do("INFO") // it may be turned away
		var used int
		_, field, _ := strings.Cut(info.Text, "\nused_memory:")
		_, _ = fmt.Sscan(field, &used)
		if peak = max(peak, used); fullSince.IsZero() && used > (primary.limit-16*mib)*7/10 {
			fullSince = time.Now()
		}
		return !fullSince.IsZero() && time.Since(fullSince) > time.Second
	})
	interrupt()
	return peak
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// A worker is a client that may be refused or closed for lack of memory, and for no other reason.
type worker struct {
	*rand.Rand
	t             *testing.T
	limit         int
	addr, replica string
	stalled       []*harness.Conn
}

func (w *worker) run(ctx context.Context) {
	defer w.closeStalled()
	for ctx.Err() == nil {
		conn, err := harness.Dial(w.addr, harness.RESP2)
		if err != nil {
			return // it has been killed
		}
		for err == nil && ctx.Err() == nil {
			var replies []harness.Reply
			commands := w.next()
			replies, err = conn.Pipeline(commands...)
			assert.NotErrorIs(w.t, err, os.ErrDeadlineExceeded) //nolint:testifylint // this is not the test's goroutine
			for i, reply := range replies {
				if reply.Err() != nil {
					assert.Regexp(w.t, "OOM|EXECABORT|[Mm]emory|Background|BGSAVE|no such key|exists|not exist|are the same", reply.Text, commands[i][0])
				}
			}
		}
		conn.Close()
	}
}

func (w *worker) next() []command {
	switch n := w.IntN(100); {
	case n < 70:
		return []command{w.write(), w.write(), w.write()}
	case n < 80:
		return []command{{"MULTI"}, w.write(), w.write(), w.write(), {"EXEC"}}
	case n < 86:
		return []command{{"EVAL", `for i = 1, ARGV[1] do
			redis.call('HSET', KEYS[1], ARGV[2] .. i, ARGV[3]) redis.call('SETBIT', KEYS[2], i * 65536, 1)
		end`, "2", w.key("hash"), w.key("bits"), itoa(w.IntN(1500)), itoa(w.IntN(50)), w.bytes(w.IntN(1000))}}
	case n < 89:
		return []command{{pick(w.Rand, "BGSAVE", "BGREWRITEAOF")}}
	case n < 96:
		w.stall()
		return nil
	case n < 98:
		return []command{{"DEL", w.key(pick(w.Rand, "list", "hash", "set", "zset", "text", "bits", "bloom"))}}
	}
	kind := pick(w.Rand, "list", "hash", "zset", "bits", "text")
	return []command{{pick(w.Rand, "COPY", "RENAMENX"), w.key(kind), w.key(kind)}}
}

func (w *worker) write() command {
	count, length := 1+w.IntN(2000), pick(w.Rand, 8, 60, 600)
	items := func(start ...string) command {
		return repeated(start, count, func(int) []string { return []string{w.bytes(length)} })
	}
	pairs := func(first func() string, start ...string) command {
		return repeated(start, count, func(int) []string { return []string{first(), w.bytes(length)} })
	}
	number := func() string { return itoa(w.IntN(100_000_000)) }
	return pick(w.Rand,
		func() command { return items("RPUSH", w.key("list")) },
		func() command { return command{"LREM", w.key("list"), "0", "x"} },
		func() command { return pairs(number, "HSET", w.key("hash")) },
		func() command { return items("SADD", w.key("set")) },
		func() command { return command{"SPOP", w.key("set"), itoa(count)} },
		func() command { return command{"SUNIONSTORE", w.key("set"), w.key("set"), w.key("set")} },
		func() command { return pairs(number, "ZADD", w.key("zset")) },
		func() command { return command{"ZUNIONSTORE", w.key("zset"), "2", w.key("zset"), w.key("zset")} },
		func() command { return command{"SORT", w.key("list"), "ALPHA", "STORE", w.key("list")} },
		func() command { return command{"SET", w.key("text"), w.bytes(w.IntN(w.limit / 12)), "EX", "100000"} },
		func() command { return command{"APPEND", w.key("text"), w.bytes(w.IntN(mib))} },
		func() command {
			return repeated(command{"MSET"}, 100, func(int) []string { return []string{"plain" + itoa(w.IntN(2000)), w.bytes(length)} })
		},
		func() command {
			return repeated(command{"BM.ADD", w.key("bits")}, 50*count, func(int) []string { return []string{number()} })
		},
		func() command {
			return command{"BITOP", pick(w.Rand, "OR", "XOR"), w.key("bits"), w.key("bits"), w.key("bits")}
		},
		func() command { return command{"BITOP", "NOT", w.key("text"), w.key("text")} },
		func() command { return items("PFADD", w.key("hll")) },
		func() command {
			return items("BF.INSERT", w.key("bloom"), "CAPACITY", itoa(1+w.IntN(w.limit/20)), "ITEMS")
		},
		func() command { return items("CF.INSERT", w.key("cuckoo"), "CAPACITY", "500000", "ITEMS") },
		func() command { return command{"CMS.INITBYDIM", w.key("cms"), itoa(100 * count), "4"} },
		func() command { return command{"CMS.INCRBY", w.key("cms"), "u" + itoa(w.IntN(500)), number()} },
		func() command { return command{"TOPK.RESERVE", w.key("topk"), "50", itoa(10 * count), "4", "0.9"} },
		func() command { return items("TOPK.ADD", w.key("topk")) },
		func() command { return items("ID.ASSIGN", w.key("ids")) },
	)()
}

// stall starts a reader that takes nothing, and now and then ends the earlier ones.
func (w *worker) stall() {
	if len(w.stalled) > w.IntN(8) {
		w.closeStalled()
	}
	if conn, err := harness.Dial(pick(w.Rand, w.addr, w.addr, w.replica), harness.RESP2); err == nil {
		w.stalled = append(w.stalled, conn)
		_ = conn.Send(pick(w.Rand, command{"REPLCONF", "rdb-only", "1"}, command{"PING"}), pick(w.Rand, command{"SYNC"}, command{"HGETALL", w.key("hash")}, command{"DUMP", w.key("zset")},
			command{"GET", w.key("text")}, command{"LRANGE", w.key("list"), "0", "-1"}, command{"SSCAN", w.key("set"), "0", "COUNT", "4000000"}))
	}
}

func (w *worker) closeStalled() {
	for _, conn := range w.stalled {
		conn.Close()
	}
	w.stalled = nil
}

func (w *worker) key(kind string) string  { return kind + itoa(w.IntN(3)) }
func (w *worker) bytes(length int) string { return noise(w.Int(), length) }
