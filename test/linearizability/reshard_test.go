//go:build cluster

package linearizability

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

const slotOfKeys = "3300"

// A follower is an actor that follows redirections.
type follower struct {
	actor
	conns      map[string]*harness.Conn // by address
	redirected int
}

// perform sends a request until some node takes it. All the attempts are one operation.
func (f *follower) perform(r request) error {
	call := time.Since(f.start)
	for {
		replies, err := f.conn.Pipeline(r.wire()...)
		if err != nil {
			return err
		}
		refused := slices.IndexFunc(replies, func(reply harness.Reply) bool {
			return strings.HasPrefix(reply.Raw, "-MOVED ") || strings.HasPrefix(reply.Raw, "-TRYAGAIN ")
		})
		if refused < 0 {
			r.client, r.index = f.id, len(f.history)
			f.history = append(f.history, porcupine.Operation{
				ClientId: f.id, Input: r, Call: int64(call), Output: replies[len(replies)-1].Raw, Return: int64(time.Since(f.start)),
			})
			return nil
		}
		if words := strings.Fields(replies[refused].Text); words[0] == "MOVED" {
			f.conn, f.redirected = f.conns[words[2]], f.redirected+1
		}
	}
}

// act runs until it has seen the slot move twice. It leaves out WATCH, which holds for one node only.
func (f *follower) act(moves *atomic.Int64) error {
	const mostRequests = 300
	f.history = nil
	for first := moves.Load(); moves.Load() < first+2 && len(f.history) < mostRequests; {
		for _, r := range f.pipeline() {
			if r.commands[0][0] == "WATCH" {
				continue
			} else if err := f.perform(r); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestClientsSeeOneOrderWhileTheirSlotKeepsMoving(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4")
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 3})
	followers := make([]*follower, clients)
	for id := range followers {
		f := &follower{conns: map[string]*harness.Conn{}}
		for _, node := range c.Nodes {
			f.conns[node.Addr] = node.Client().Conn
		}
		f.Rand, f.id, f.conn = rand.New(rand.NewPCG(seeded.Seed(t), uint64(id))), id, f.conns[c.Nodes[0].Addr]
		followers[id] = f
	}
	var (
		moves atomic.Int64
		done  atomic.Bool
		mover sync.WaitGroup
	)
	owners := []*harness.Conn{c.Nodes[0].Client().Conn, c.Nodes[1].Client().Conn, c.Nodes[2].Client().Conn}
	mover.Go(func() {
		for i := 0; !done.Load(); i++ {
			if reply, err := owners[i%3].Do("CLUSTER", "SETSLOT", slotOfKeys, "MIGRATING", c.Nodes[(i+1)%3].ID); err != nil || reply.Err() != nil {
				t.Error(err, reply.Text)
				return
			}
			moves.Add(1)
		}
	})
	defer mover.Wait()
	defer done.Store(true)

	for round := 0; round < 40 || moves.Load() < 60 && !t.Failed(); round++ {
		l, draw := layout{bytes: 16}, (*actor).queueCommand
		if round%4 == 3 {
			l, draw = layout{bytes: 300 << 10}, (*actor).countingCommand
		}
		require.NoError(t, followers[0].perform(request{way: inMulti, commands: [][]string{
			slices.Concat([]string{"DEL"}, bitmapKeys, hllKeys, queueKeys), {"SET", patternKey, strings.Repeat(string(rune(patternByte)), l.bytes)},
		}}))
		var (
			errs    [clients]error
			group   sync.WaitGroup
			history []porcupine.Operation
		)
		start := time.Now()
		for id, f := range followers {
			f.layout, f.draw, f.start = l, draw, start
			group.Go(func() { errs[id] = f.act(&moves) })
		}
		group.Wait()
		require.NoError(t, errors.Join(errs[:]...))
		for _, f := range followers {
			history = append(history, f.history...)
		}
		l.check(t, round, history)
	}
	require.Positive(t, followers[1].redirected)
	t.Log(moves.Load(), "moves")
}
