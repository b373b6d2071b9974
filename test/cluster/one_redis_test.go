//go:build redis

package cluster

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/test/harness"
)

var (
	nodeID = regexp.MustCompile(`\b[0-9a-f]{40}\b`)
	// particular is what differs between any two nodes, and the length of a text that holds it.
	particular = regexp.MustCompile(`@\d+|[$=]\d+\r\n`)
	// lateInfo is the end of CLUSTER INFO, which is about Redis's bus and its own way of moving slots.
	lateInfo = regexp.MustCompile(`(?s)total_cluster_links.*\r\n(\r\n)`)
)

func TestOneNodeAnswersAsARedisClusterOfOne(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("testdata/one-node.txt")
	require.NoError(t, err)
	for _, protocol := range harness.Protocols {
		t.Run(protocol.String(), func(t *testing.T) {
			t.Parallel()
			bus, err := harness.FreePort()
			require.NoError(t, err)
			args := []string{"--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1", "--cluster-port", bus}
			servers := []*harness.Process{harness.Redis(t, args...), harness.Bitloom(t, args...)}
			var clients []*harness.Client
			for _, server := range servers {
				c := server.Connect(t, protocol)
				require.Equal(t, "OK", c.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383").Text)
				harness.Await(t, "the cluster", func() bool { return strings.Contains(c.Do("CLUSTER", "INFO").Text, "cluster_state:ok") })
				assert.Equal(t, []string{"cluster", "1"}, []string{c.Info("redis_mode"), c.Info("cluster_enabled")})
				assert.Contains(t, c.Do("HELLO").Texts(), "cluster")
				clients = append(clients, c)
			}
			for line := range strings.Lines(string(script)) {
				words, err := resp.SplitWords([]byte(strings.TrimSpace(line)))
				require.NoError(t, err)
				if len(words) == 0 || line[0] == '#' {
					continue
				}
				var args, replies []string
				for _, word := range words {
					args = append(args, string(word))
				}
				for i, c := range clients {
					_, port, _ := strings.Cut(servers[i].Addr, ":")
					reply := strings.ReplaceAll(nodeID.ReplaceAllString(c.Do(args...).Raw, "id"), port, "port")
					replies = append(replies, lateInfo.ReplaceAllString(particular.ReplaceAllString(reply, ""), "$1"))
				}
				assert.Equal(t, replies[0], replies[1], line)
			}
		})
	}
}
