package durability

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

var kills = flag.Int("kills", 10, "how many times to kill the server")

// A writer has a database to itself, and sends a series of steps that depends only on the seed.
// The key "steps" counts them, so a server that has never died can be brought to the same state.
type writer struct {
	seed               uint64
	db                 int
	acknowledged, done int
}

func (w *writer) selection() command { return command{"SELECT", strconv.Itoa(w.db)} }

// step is a transaction, or else a command that may safely be repeated and then the count.
func (w *writer) step(n int) []command {
	random := rand.New(rand.NewPCG(w.seed, uint64(n<<4|w.db)))
	number := func(limit int) string { return strconv.Itoa(random.IntN(limit)) }
	key := func(kind string) string { return kind + number(2) }
	const farOff = "32503680000000"
	commands := []command{
		{"SET", key("string"), number(1e9), "PXAT", farOff},
		{"SETBIT", key("dense"), number(1e5), number(2)},
		{"SETBIT", key("sparse"), strconv.Itoa(random.IntN(500) * 1000), number(2)},
		{"PFADD", key("visitors"), number(1e9)},
		{"BF.ADD", key("bloom"), number(1e5)},
		{"CF.ADDNX", key("cuckoo"), number(1e4)},
		{"SADD", key("set"), number(2000)},
		{"HSETEX", key("hash"), "PXAT", farOff, "FIELDS", "1", number(1000), number(1e9)},
	}
	count := command{"INCR", "steps"}
	if random.IntN(2) == 0 {
		return []command{commands[random.IntN(len(commands))], count}
	}
	commands = append(commands,
		command{"INCRBY", key("counter"), number(1e6)},
		command{"BITFIELD", key("fields"), "INCRBY", "u16", "#" + number(100), "1"},
		command{"BITOP", "XOR", "mixed", "mixed", key("dense")},
		command{"PFMERGE", "everyone", key("visitors")},
		command{"CF.DEL", key("cuckoo"), number(1e4)},
		command{"SMOVE", key("set"), key("set"), number(2000)},
		command{"HINCRBY", key("hash"), number(1000), "1"},
		command{"COPY", key("counter"), "copy", "REPLACE"},
		command{"DEL", key("string")},
	)
	random.Shuffle(len(commands), func(i, j int) { commands[i], commands[j] = commands[j], commands[i] })
	return slices.Concat([]command{{"MULTI"}, count}, commands[:1+random.IntN(6)], []command{{"EXEC"}})
}

// writeUntilKilled sends pipelines of the given number of steps.
func (w *writer) writeUntilKilled(t *testing.T, conn *harness.Conn, depth int) {
	t.Helper()
	_, err := conn.Do(w.selection()...)
	for w.acknowledged = w.done; err == nil; {
		var steps [][]command
		for i := range depth {
			steps = append(steps, w.step(w.acknowledged+i))
		}
		err = conn.Send(slices.Concat(steps...)...)
		for _, step := range steps {
			for range step {
				var reply harness.Reply
				if reply, err = conn.Receive(); err != nil || !assert.NoError(t, reply.Err()) {
					return
				}
			}
			w.acknowledged++
		}
	}
}

// catchUp has the reference take the steps that the restarted server says it has taken.
func (w *writer) catchUp(t *testing.T, restarted, reference *harness.Client) {
	t.Helper()
	taken, _ := strconv.Atoi(restarted.Pipeline(w.selection(), command{"GET", "steps"})[1].Text)
	require.GreaterOrEqual(t, taken, w.acknowledged, "acknowledged writes were lost")
	if next := w.step(taken); next[0][0] != "MULTI" { // half of it may have been logged
		restarted.Pipeline(next...)
		taken++
	}
	missed := []command{w.selection()}
	for ; w.done < taken; w.done++ {
		missed = append(missed, w.step(w.done)...)
	}
	reference.Pipeline(missed...)
}

func saveAndRewriteUntilKilled(conn *harness.Conn, random *rand.Rand) {
	for err := error(nil); err == nil; time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond) {
		_, err = conn.Do([]string{"BGSAVE", "BGREWRITEAOF", "SAVE"}[random.IntN(3)])
	}
}

// stepsIn returns how far the server says that each writer has come.
func stepsIn(c *harness.Client, writers []*writer) (steps []string) {
	for _, w := range writers {
		steps = append(steps, c.Pipeline(w.selection(), command{"GET", "steps"})[1].Text)
	}
	return steps
}

func listens(addr string) bool {
	conn, err := harness.Dial(addr, harness.RESP2)
	return err == nil && conn.Close() == nil
}

func TestKillsLoseNoAcknowledgedWriteAndSplitNoTransaction(t *testing.T) {
	t.Parallel()
	killAgainAndAgain(t, *kills)
}

func TestKillsLoseNothingWhileBitmapsMoveBetweenTiers(t *testing.T) {
	t.Parallel()
	s := killAgainAndAgain(t, (*kills+1)/2, "--cold-after", "1ms", "--cold-min-size", "0")
	harness.Await(t, "the writers' bitmaps to be cold", func() bool { return s.InfoInt("bitmaps_cold") > 1 })
}

// killAgainAndAgain returns a client of the last server.
func killAgainAndAgain(t *testing.T, kills int, flags ...string) *harness.Client {
	t.Helper()
	dir, random := t.TempDir(), seeded.Rand(t)
	s, reference := start(t, dir, flags...), harness.Bitloom(t).Connect(t, harness.RESP2)
	ballast := make([]byte, 4<<20) // so that saving takes long enough to be interrupted
	_, _ = rand.NewChaCha8([32]byte{}).Read(ballast)
	s.Do("SET", "ballast", string(ballast))
	reference.Do("SET", "ballast", string(ballast))

	writers, interrupted := make([]*writer, 4), map[string]int{}
	for db := range writers {
		writers[db] = &writer{seed: seeded.Seed(t), db: db}
	}
	for kill := range kills {
		var clients sync.WaitGroup
		watcher := s.Connect(t, harness.RESP2)
		before := stepsIn(watcher, writers)
		for i, w := range writers {
			conn := s.Connect(t, harness.RESP2).Conn
			clients.Go(func() { w.writeUntilKilled(t, conn, 1<<(2*i)) })
		}
		clients.Go(func() { saveAndRewriteUntilKilled(s.Conn, seeded.Stream(t, 1+kill)) })
		harness.Await(t, "a step of every writer", func() bool {
			return slices.EqualFunc(before, stepsIn(watcher, writers), func(was, is string) bool { return was != is })
		})
		time.Sleep(time.Duration(50_000+random.IntN(200_000)) * time.Microsecond)
		s.kill()
		clients.Wait()
		if slices.Contains(namesIn(t, dir), "temp-dump.rdb") {
			interrupted["snapshots"]++
		}
		if len(namesIn(t, dir, "appendonlydir")) > 3 {
			interrupted["rewrites"]++
		}
		if random.IntN(4) == 0 {
			starting := launch(t, dir, flags...)
			harness.Await(t, "the server to listen", func() bool { return listens(starting.Addr) })
			time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
			starting.kill()
			interrupted["start-ups"]++
		}

		s = start(t, dir, flags...)
		for _, w := range writers {
			w.catchUp(t, s.Client, reference)
		}
		require.Equal(t, reference.Contents(), s.Contents(), "after kill %d", kill+1)
	}
	var steps []int
	for _, w := range writers {
		steps = append(steps, w.acknowledged)
	}
	require.Positive(t, slices.Max(steps))
	t.Logf("%d kills; acknowledged steps: %v; interrupted: %v", kills, steps, interrupted)
	return s.Client
}
