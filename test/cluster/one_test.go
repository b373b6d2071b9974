package cluster

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// These tests mostly wait for timeouts, so more can run at once than there are cores. -parallel overrides this.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6")
	harness.Main(m)
}

var enabled = []string{"--cluster-enabled", "yes"}

// startIn runs a server on a directory that outlives it.
func startIn(t *testing.T, dir string, args ...string) (*harness.Process, error) {
	t.Helper()
	options := harness.BitloomOptions(t, args...)
	options.Dir = dir
	server, err := harness.Start(options)
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	}
	return server, err
}

func TestAClusterClientNeedsNoSetUp(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t, enabled...)
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{server.Addr}})
	defer client.Close()
	for i := range 100 {
		require.NoError(t, client.SetBit(t.Context(), "login:"+strconv.Itoa(i), 7, 1).Err())
	}
	assert.EqualValues(t, 100, client.DBSize(t.Context()).Val())
	assert.Equal(t, server.Addr, client.ClusterSlots(t.Context()).Val()[0].Nodes[0].Addr) //nolint:staticcheck // most clients still send it
}

func TestAVolumeKeepsItsKeysAndItsIDInClusterMode(t *testing.T) {
	t.Parallel()
	dir, ids := t.TempDir(), map[string]bool{}
	const redisOwn = "a file of Redis's"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nodes.conf"), []byte(redisOwn), 0o600))
	for i, args := range [][]string{nil, enabled, enabled, nil} {
		server, err := startIn(t, dir, args...)
		require.NoError(t, err)
		c := server.Connect(t, harness.RESP2)
		assert.Equal(t, strconv.Itoa(i+1), c.Do("INCR", "starts").Text)
		if args != nil {
			ids[c.Do("CLUSTER", "MYID").Text] = true
		}
		require.NoError(t, server.Stop())
	}
	assert.Len(t, ids, 1)
	kept, err := os.ReadFile(filepath.Join(dir, "nodes.conf"))
	require.NoError(t, err)
	assert.Equal(t, redisOwn, string(kept))
}

func TestKeysInOtherDatabasesStopAClusterNodeAndAreKept(t *testing.T) {
	t.Parallel()
	for _, appendOnly := range []string{"yes", "no"} {
		dir := t.TempDir()
		server, err := startIn(t, dir, "--appendonly", appendOnly)
		require.NoError(t, err)
		server.Connect(t, harness.RESP2).Pipeline([]string{"SELECT", "3"}, []string{"SET", "a", "kept"})
		require.NoError(t, server.Stop())

		_, err = startIn(t, dir, "--appendonly", appendOnly, "--cluster-enabled", "yes")
		require.ErrorContains(t, err, "cluster mode")

		server, err = startIn(t, dir, "--appendonly", appendOnly)
		require.NoError(t, err)
		assert.Equal(t, "kept", server.Connect(t, harness.RESP2).Pipeline([]string{"SELECT", "3"}, []string{"GET", "a"})[1].Text)
	}
}

func TestAClusterNodeRefusesReplicaOfAndADamagedIdentity(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := startIn(t, dir, "--cluster-enabled", "yes", "--replicaof", "127.0.0.1", "0")
	require.ErrorContains(t, err, "replicaof is not allowed in cluster mode")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nodes.conf.json"), []byte(`{"id":"x"}`), 0o600))
	_, err = startIn(t, dir, enabled...)
	require.ErrorContains(t, err, "nodes.conf.json: it has no node id")
}
