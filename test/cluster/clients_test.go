//go:build cluster

package cluster

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// A round sets one bit in each part of a library's key, and counts it with BM.ACROSS. It returns the count or an error's text.
type round func(bit int) string

func outcomeOf(count int64, err error) string {
	if err != nil {
		return err.Error()
	}
	return strconv.FormatInt(count, 10)
}

func goRedisRounds(t *testing.T, addr string) round {
	t.Helper()
	// It learns of a dead primary's successor only when it reloads the map, by default once a minute.
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{addr}, ClusterStateReloadInterval: time.Second})
	t.Cleanup(func() { client.Close() })
	return func(bit int) string {
		pipe := client.Pipeline()
		for part := range countedParts {
			pipe.SetBit(t.Context(), fmt.Sprintf("go-redis:{%d}", part), int64(bit), 1)
		}
		if _, err := pipe.Exec(t.Context()); err != nil {
			return err.Error()
		}
		return outcomeOf(client.Do(t.Context(), "BM.ACROSS", 0, countedParts-1, "BITCOUNT", "go-redis:{*}", bit, bit, "BIT").Int64())
	}
}

func rueidisRounds(t *testing.T, addr string) round {
	t.Helper()
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{addr}})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	require.Equal(t, rueidis.ClientModeCluster, client.Mode())
	return func(bit int) string {
		var writes rueidis.Commands
		for part := range countedParts {
			writes = append(writes, client.B().Setbit().Key(fmt.Sprintf("rueidis:{%d}", part)).Offset(int64(bit)).Value(1).Build())
		}
		for _, result := range client.DoMulti(t.Context(), writes...) {
			if err := result.Error(); err != nil {
				return err.Error()
			}
		}
		count := harness.Across(countedParts, fmt.Sprintf("BITCOUNT rueidis:{*} %d %[1]d BIT", bit))
		return outcomeOf(client.Do(t.Context(), client.B().Arbitrary(count[0]).Args(count[1:]...).Build()).AsInt64())
	}
}

// programRounds talks to a program that reads a bit from each line, and prints a line for it.
func programRounds(t *testing.T, argv ...string) round {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = "../clients/testdata", os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	return func(bit int) string {
		fmt.Fprintln(in, bit)
		if !lines.Scan() {
			return "the program has ended"
		}
		return lines.Text()
	}
}

// libraries keeps playing rounds through each client library.
type libraries struct {
	mu       sync.Mutex
	streaks  map[string]int    // of exact counts
	failures map[string]string // the latest
}

func playRounds(t *testing.T, addr string) *libraries {
	t.Helper()
	l := &libraries{streaks: map[string]int{}, failures: map[string]string{}}
	rounds := map[string]round{
		"go-redis": goRedisRounds(t, addr), "rueidis": rueidisRounds(t, addr), "redis-py": programRounds(t, "python3", "cluster.py", addr),
		"node-redis": programRounds(t, "node", "cluster.mjs", "node-redis", addr), "ioredis": programRounds(t, "node", "cluster.mjs", "ioredis", addr),
	}
	for name := range rounds {
		l.streaks[name] = 0
	}
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	for name, play := range rounds {
		playing.Go(func() { l.play(t.Context(), name, play) })
	}
	return l
}

func (l *libraries) play(ctx context.Context, name string, play round) {
	for bit := 0; ctx.Err() == nil; bit++ {
		outcome := play(bit)
		l.mu.Lock()
		l.streaks[name]++
		if outcome != strconv.Itoa(countedParts) {
			l.streaks[name], l.failures[name] = 0, outcome
		}
		l.mu.Unlock()
		time.Sleep(10 * time.Millisecond)
	}
}

// settle waits until every library has had ten more exact counts in a row, and returns their failures since the last call.
func (l *libraries) settle(t *testing.T) (failures map[string]string) {
	t.Helper()
	l.mu.Lock()
	for name := range l.streaks {
		l.streaks[name] = 0
	}
	l.mu.Unlock()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		l.mu.Lock()
		defer l.mu.Unlock()
		for name, streak := range l.streaks {
			assert.GreaterOrEqual(t, streak, 10, "%s: %s", name, l.failures[name])
		}
	}, harness.Patience, 20*time.Millisecond)
	l.mu.Lock()
	defer l.mu.Unlock()
	failures, l.failures = l.failures, map[string]string{}
	return failures
}

func TestClientLibrariesGoOnThroughAReshardAndAFailover(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 3, Replicas: 1})
	l := playRounds(t, c.Nodes[0].Addr)
	require.Empty(t, l.settle(t))

	c.Manage("reshard", c.Nodes[0].Addr, "--cluster-from", c.Nodes[0].ID, "--cluster-to", c.Nodes[1].ID, "--cluster-slots", "5")
	for range 3 {
		c.Nodes[2].Must("CLUSTER", "MOVESLOTS", c.Nodes[1].ID, "11000", "16383")
		assert.Empty(t, l.settle(t), "a move costs no error, and BM.ACROSS stays exact")
		c.Nodes[1].Must("CLUSTER", "MOVESLOTS", c.Nodes[2].ID, "11000", "16383")
	}
	assert.Empty(t, l.settle(t))

	c.Nodes[4].AwaitClusterInfo("cluster_eligible:yes")
	c.Nodes[1].Kill()
	t.Log("the last errors:", l.settle(t))
	assert.Equal(t, "master", c.Nodes[4].Client().Info("role"))
}
