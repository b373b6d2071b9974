package linearizability

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestConcurrentClientsSeeOneOrder(t *testing.T) {
	checkServer(t, layout{bytes: 16}, 150, (*actor).countingCommand)
}

// A BITOP over more than 256 KiB stores a lazy value, and computes it outside the locks.
func TestConcurrentClientsSeeOneOrderOfLazyBitmaps(t *testing.T) {
	checkServer(t, layout{bytes: 300 << 10}, 80, (*actor).countingCommand)
	checkServer(t, layout{bytes: 4 << 20}, 40, (*actor).countingCommand)
}

// A workload draws a client's next command.
type workload func(*actor) []string

// checkServer checks many short histories, because the search can be exponential in a long one.
func checkServer(t *testing.T, l layout, rounds int, draw workload) (histories [][]porcupine.Operation) {
	t.Helper()
	// With one thread the server would seldom be interrupted in the middle of a command.
	t.Setenv("GOMAXPROCS", "4")
	server := harness.Bitloom(t)
	var conns [clients]*harness.Client
	for id := range conns {
		conns[id] = server.Connect(t, harness.RESP2)
	}
	require.NoError(t, conns[0].Do("SET", patternKey, strings.Repeat(string(rune(patternByte)), l.bytes)).Err())

	for round := range rounds {
		for _, conn := range conns {
			conn.Pipeline([]string{"UNWATCH"}, slices.Concat([]string{"DEL"}, bitmapKeys, hllKeys, queueKeys))
		}
		history, err := l.race(conns, seeded.Stream(t, round), draw)
		require.NoError(t, err)
		l.check(t, round, history)
		histories = append(histories, history)
	}
	return histories
}

func (l layout) check(t *testing.T, round int, history []porcupine.Operation) {
	t.Helper()
	if result, info := porcupine.CheckOperationsVerbose(l.model(), history, harness.Patience); result != porcupine.Ok {
		require.NoError(t, porcupine.VisualizePath(l.model(), info, filepath.Join(t.ArtifactDir(), "history.html")))
		t.Fatalf("the check of history %d gave %q; run with -artifacts to keep a drawing of it", round, result)
	}
}

// race has all the clients send random pipelines at once, and returns what they saw.
func (l layout) race(conns [clients]*harness.Client, random *rand.Rand, draw workload) ([]porcupine.Operation, error) {
	const pipelines = 8
	var (
		histories [clients][]porcupine.Operation
		errs      [clients]error
		group     sync.WaitGroup
	)
	start := time.Now()
	for id, client := range conns {
		a := actor{Rand: rand.New(rand.NewPCG(random.Uint64(), 0)), layout: l, draw: draw, id: id, conn: client.Conn, start: start}
		group.Go(func() {
			for i := 0; i < pipelines && errs[id] == nil; i++ {
				errs[id] = a.perform(a.pipeline())
			}
			histories[id] = a.history
		})
	}
	group.Wait()
	return slices.Concat(histories[:]...), errors.Join(errs[:]...)
}

// An actor is one client, with the history of what it asked and saw.
type actor struct {
	*rand.Rand
	layout
	draw    workload
	id      int
	pushed  int
	conn    *harness.Conn
	start   time.Time
	history []porcupine.Operation
}

// perform sends requests in one write and records their replies.
func (a *actor) perform(requests []request) error {
	var wire [][]string
	for _, r := range requests {
		wire = append(wire, r.wire()...)
	}
	call := time.Since(a.start)
	if err := a.conn.Send(wire...); err != nil {
		return err
	}
	for _, r := range requests {
		var reply harness.Reply
		for range r.wire() {
			var err error
			if reply, err = a.conn.Receive(); err != nil {
				return err
			}
		}
		r.client, r.index = a.id, len(a.history)
		a.history = append(a.history, porcupine.Operation{
			ClientId: a.id, Input: r, Call: int64(call), Output: reply.Raw, Return: int64(time.Since(a.start)),
		})
	}
	return nil
}

// script runs each argument as a command, and returns the replies.
const script = `
local replies = {}
for i, line in ipairs(ARGV) do
	local args = {}
	for word in line:gmatch('%S+') do args[#args + 1] = word end
	replies[i] = redis.pcall(unpack(args))
end
return replies`

func (r request) wire() [][]string {
	switch r.way {
	case inMulti:
		return slices.Concat([][]string{{"MULTI"}}, r.commands, [][]string{{"EXEC"}})
	case inScript:
		// It declares one key, and so has to lock the others as it meets them.
		eval := []string{"EVAL", script, "1", bitmapKeys[0]}
		for _, args := range r.commands {
			eval = append(eval, strings.Join(args, " "))
		}
		return [][]string{eval}
	}
	return r.commands
}

func (a *actor) pipeline() []request {
	requests := make([]request, 1+a.IntN(2)*a.IntN(8))
	for i := range requests {
		switch a.IntN(14) {
		case 0:
			requests[i].commands = [][]string{{"WATCH", a.pick(bitmapKeys...)}}
		case 1, 2:
			requests[i] = request{way: inMulti, commands: [][]string{a.draw(a), a.draw(a), a.draw(a)}}
		case 3, 4:
			requests[i] = request{way: inScript, commands: [][]string{a.draw(a), a.draw(a), a.draw(a)}}
		default:
			requests[i].commands = [][]string{a.draw(a)}
		}
	}
	return requests
}

func (a *actor) countingCommand() []string {
	bitmap := func() string { return a.pick(bitmapKeys...) }
	hll := func() string { return a.pick(hllKeys...) }
	switch a.IntN(19) {
	case 0, 1, 2, 3:
		return []string{"SETBIT", bitmap(), a.offset(a.IntN(offsets)), a.pick("0", "1", "1")}
	case 4, 5, 6:
		return []string{"BITCOUNT", bitmap()}
	case 7, 8:
		return []string{"BITOP", a.pick("OR", "XOR"), bitmap(), bitmap(), bitmap(), patternKey}
	case 9:
		return []string{"BITOP", a.pick("AND", "OR", "XOR"), bitmap(), bitmap(), bitmap()}
	case 10:
		return []string{"DEL", bitmap(), a.pick(bitmap(), hll()), hll()}
	case 11:
		return slices.Concat([]string{"EXISTS"}, bitmapKeys, hllKeys)
	case 12, 13:
		return []string{"PFADD", hll(), a.pick(visitors...)}
	case 14:
		return []string{"PFCOUNT", hll(), hll()}
	case 15:
		return []string{"GETBIT", bitmap(), a.offset(a.IntN(offsets))}
	case 16:
		source, destination := a.pickTwo(bitmapKeys)
		return []string{"COPY", source, destination, "REPLACE"}
	case 17:
		source, destination := a.pickTwo(bitmapKeys)
		return []string{"RENAME", source, destination}
	}
	return []string{"PFMERGE", hll(), hll()}
}

func (a *actor) pickTwo(choices []string) (one, other string) {
	order := a.Perm(len(choices))
	return choices[order[0]], choices[order[1]]
}

func (a *actor) pick(choices ...string) string { return choices[a.IntN(len(choices))] }
