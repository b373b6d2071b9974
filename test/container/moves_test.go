//go:build cgroup

package container

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func (s *server) awaitKeys(count int) {
	s.t.Helper()
	await(s.t, "the slots to be served with no leftovers", func() bool {
		return strings.Contains(s.must("CLUSTER", "INFO"), "cluster_state:ok") && strings.HasPrefix(s.Info("db0"), "keys="+itoa(count)+",")
	})
}

func TestSlotsLeaveAFullNodeForOneThatHasRoomAndNoOther(t *testing.T) {
	const limit = 128 * mib
	etcd, err := harness.StartEtcd(t.TempDir(), 1)
	require.NoError(t, err)
	t.Cleanup(etcd.Stop)
	flags := []string{"--cluster-enabled", "yes", "--cluster-etcd", etcd.URLs()}
	source, target := start(t, limit, flags...), start(t, limit, flags...)
	source.must("CLUSTER", "ADDSLOTSRANGE", "0", "8191")
	target.must("CLUSTER", "ADDSLOTSRANGE", "8192", "16383")
	host, port, _ := net.SplitHostPort(target.Addr)
	target.options.Port = port
	source.must("CLUSTER", "MEET", host, port)
	target.must("CLUSTER", "NODES") // which reads the latest map

	// The tags c and b are the source's, and a is the target's.
	for i := range 24 {
		source.must("APPEND", "{c}long", noise(i, mib))
	}
	source.fill(limit, func(i int) command { return command{"SET", "{b}" + itoa(i), noise(i, mib)} })
	target.fill(limit, func(i int) command { return command{"SET", "{a}" + itoa(i), noise(i, mib)} })
	target.must("DEL", "{a}0", "{a}1", "{a}2", "{a}3", "{a}4")
	moving, own, id := source.Contents(), target.Contents(), target.must("CLUSTER", "MYID")
	for _, slot := range []string{"7365", "3300"} {
		assert.Contains(t, source.Do("CLUSTER", "MOVESLOTS", id, slot, slot).Text, "OOM")
		target.awaitKeys(len(own))
	}
	require.Equal(t, own, target.Contents())
	require.Equal(t, moving, source.Contents())

	target.must("FLUSHALL")
	source.must("CLUSTER", "MOVESLOTS", id, "7365", "7365")
	source.must("DEL", "{b}0", "{b}1", "{b}2", "{b}3", "{b}4")
	for i := range 5 {
		delete(moving, `0 "{b}`+itoa(i)+`"`)
	}
	source.must("CLUSTER", "MOVESLOTS", id, "3300", "3300")
	target.kill()
	target.launch()
	target.awaitKeys(len(moving))
	assert.Equal(t, moving, target.Contents())
}
