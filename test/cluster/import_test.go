//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// subcommand runs one against a node, and returns all that it printed.
func subcommand(t *testing.T, node *harness.Node, args ...string) (string, error) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), harness.BitloomOptions(t).Path, append(args, "--url", "redis://"+node.Addr)...).CombinedOutput()
	return string(output), err
}

// startRedisCluster gives the second primary two ranges and the first a lone slot.
func startRedisCluster(t *testing.T) (primaries []*harness.Process) {
	t.Helper()
	for _, ranges := range []string{"100 9000 12000 12000", "0 99 9001 11999 12001 16383"} {
		bus, err := harness.FreePort()
		require.NoError(t, err)
		p := harness.Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--repl-diskless-sync-delay", "0")
		require.NoError(t, p.Connect(t, harness.RESP2).Do(strings.Fields("CLUSTER ADDSLOTSRANGE "+ranges)...).Err())
		for _, other := range primaries {
			other.Connect(t, harness.RESP2).Do("CLUSTER", "MEET", "127.0.0.1", strings.TrimPrefix(p.Addr, "127.0.0.1:"), bus)
		}
		primaries = append(primaries, p)
	}
	for _, p := range primaries {
		c := p.Connect(t, harness.RESP2)
		harness.Await(t, "Redis Cluster", func() bool { return strings.Contains(c.Do("CLUSTER", "INFO").Text, "cluster_state:ok") })
	}
	return primaries
}

func TestALiveRedisClusterIsImportedWithEveryWriteThatItConfirmed(t *testing.T) {
	t.Parallel()
	sources, c := startRedisCluster(t), harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1})
	first, args := c.Nodes[0], []string{"cluster", "import", "--from", "redis://" + sources[0].Addr}
	refused := func(complaint string, args ...string) {
		output, err := subcommand(t, first, args...)
		require.Error(t, err)
		require.Contains(t, output, complaint)
	}
	first.Must("SET", "b", "mine")
	refused("must be empty", args...)
	assert.Contains(t, first.Do("CLUSTER", "FOLLOW", "127.0.0.1", "1", "0", "1").Text, "must be empty")
	require.Equal(t, "1", first.Must("DEL", "b").Text)
	refused("the same cluster", "cluster", "import", "--from", "redis://"+c.Nodes[1].Addr)

	old := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{sources[0].Addr}, MaxRedirects: -1})
	writing, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	confirmed, key := 0, func(i int) string { return fmt.Sprintf("seen:{%d}", i%countedParts) }
	writer.Go(func() {
		for ; old.SetBit(writing, key(confirmed), int64(confirmed), 1).Err() == nil; confirmed++ {
			time.Sleep(time.Millisecond)
		}
	})
	defer stop()

	output, err := subcommand(t, first, args...)
	require.NoError(t, err, output)
	assert.Contains(t, first.Do("FLUSHALL").Text, "READONLY")
	output, err = subcommand(t, first, append(args, "--cutover")...)
	require.NoError(t, err, output)
	stop()
	require.NoError(t, old.Close())
	writer.Wait()

	// The last write may have run, though its reply was not read.
	count, err := first.Must(harness.Across(countedParts, "BITCOUNT seen:{*}")...).Int()
	require.NoError(t, err)
	assert.Contains(t, []int{confirmed, confirmed + 1}, int(count))
	assert.Positive(t, confirmed)
	refused("must be empty", args...)
	for i, node := range c.Nodes[:2] {
		client := node.Client()
		held := client.Do("RANDOMKEY").Text
		assert.Equal(t, "OK", client.Do("SET", held, "new").Text)
		assert.Equal(t, "1", client.Do("WAIT", "1", "0").Text)
		assert.Equal(t, node.Do("DBSIZE").Text, c.Nodes[2+i].Do("DBSIZE").Text)
	}
	for _, source := range sources {
		late, admin := source.Connect(t, harness.RESP2), source.Connect(t, harness.RESP2)
		require.NoError(t, late.Conn.Send([]string{"FLUSHALL"}))
		harness.Await(t, "the held write", func() bool { return strings.Contains(admin.Do("CLIENT", "LIST").Text, "cmd=flushall") })
		assert.NotEqual(t, "0", admin.Do("DBSIZE").Text)
		admin.Do("CLIENT", "UNPAUSE")
	}
}

func TestTheSubcommandsReachEveryNode(t *testing.T) {
	t.Parallel()
	node, dir := harness.NewCluster(t, harness.ClusterOptions{Primaries: 3}).Nodes[0], t.TempDir()
	events, file := "id,ts,os\n", filepath.Join(dir, "events.csv")
	for id := range 600 {
		events += fmt.Sprintf("u%d,2026-06-0%d,os%d\n", id%400, 1+id/300, id%2)
	}
	require.NoError(t, os.WriteFile(file, []byte(events), 0o600))
	load := "import " + file + " --id id --time ts --parts 16 --dict users:{*} --key in:{*}:%Y%m%d --key os:{*}:%{os}"
	for _, step := range [][2]string{
		{load, "1000 new bits"},
		{"archive --match in:* --delete --to " + dir, "deleted"},
		{"restore " + dir, "in:{15}:20260602"},
		{load + " --check", "4 same and 0 different"},
		{"report --parts 16 --keys in:{*}:%Y%m%d --split os:{*}:* --format json", `"users": 400`},
		{"export --parts 16 --dict users:{*} --query 1&2 in:{*}:20260601 in:{*}:20260602", "u199\n"},
	} {
		output, err := subcommand(t, node, strings.Fields(step[0])...)
		require.NoError(t, err, output)
		assert.Contains(t, output, step[1])
	}
}
