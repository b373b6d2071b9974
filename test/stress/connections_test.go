//go:build linux

package stress

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

var connections = flag.Int("connections", 200, "how many clients to hold at once")

// A throng is a server with as many clients as it allows.
type throng struct {
	*server
	conns []*harness.Conn
	rss   int // before they came
}

func gather(t *testing.T) *throng {
	t.Helper()
	t.Parallel()
	g := &throng{server: start(t, "", "--maxclients", strconv.Itoa(*connections+1))}
	g.AwaitInfo("connected_clients", "1")
	g.rss = g.resident()
	for range *connections {
		g.conns = append(g.conns, g.dial("PING"))
	}
	g.allHear("+PONG\r\n")
	return g
}

func (g *throng) allSend(lines ...string) {
	for i, conn := range g.conns {
		_, err := conn.Write([]byte(strings.ReplaceAll(strings.Join(lines, "\r\n"), "#", strconv.Itoa(i)) + "\r\n"))
		require.NoError(g.t, err)
	}
}

func (g *throng) allHear(ending string) {
	for _, conn := range g.conns {
		reply := receive(g.t, conn).Raw
		require.True(g.t, strings.HasSuffix(reply, ending), "%q does not end in %q", reply, ending)
	}
}

// weigh bounds what the server counts for each client, and reports what it really holds.
func (g *throng) weigh() {
	each := func(total int) float64 { return float64(total) / kib / float64(len(g.conns)) }
	counted := each(g.InfoInt("mem_clients_normal"))
	g.t.Logf("each of %d clients: %.1f KiB resident, of which %.1f are stacks; %.1f counted", len(g.conns),
		each(g.resident()-g.rss), each(g.gauge("go_memstats_stack_inuse_bytes")), counted)
	assert.InDelta(g.t, 15, counted, 1)
}

func (g *throng) disperse() {
	for _, conn := range g.conns {
		require.NoError(g.t, conn.Reset())
	}
	g.endWithoutLeaks()
}

func TestIdleConnectionsAreHeldUpToTheLimit(t *testing.T) {
	g := gather(t)
	g.weigh()
	assert.Equal(t, "ERR max number of clients reached", receive(t, g.dial()).Text)
	assert.Equal(t, *connections+1, strings.Count(g.must("CLIENT LIST").Text, "\n"))
	g.disperse()
}

func TestBusyConnectionsAreAllServedAndLoseNoWrite(t *testing.T) {
	const rounds = 10
	g := gather(t)
	for round := range rounds {
		g.allSend("INCR own:#", "SETBIT round:"+strconv.Itoa(round)+" # 1", "INCR all")
		g.allHear(fmt.Sprintf(":%d\r\n", round+1))
		g.allHear(":0\r\n")
		g.allHear("\r\n")
		assert.Equal(t, *connections, number(g.server, "BITCOUNT round:"+strconv.Itoa(round)))
	}
	assert.Equal(t, strconv.Itoa(rounds**connections), g.must("GET all").Text)
	g.weigh()
	g.disperse()
}

func TestBlockedConnectionsEachGetOneJob(t *testing.T) {
	g := gather(t)
	g.allSend("BLPOP jobs 0")
	g.AwaitInfo("blocked_clients", strconv.Itoa(*connections))
	g.weigh()

	push, jobs := []string{"RPUSH", "jobs"}, map[string]bool{}
	for i := range g.conns {
		push = append(push, strconv.Itoa(i))
	}
	g.Do(push...)
	for _, conn := range g.conns {
		jobs[receive(t, conn).Texts()[1]] = true
	}
	assert.Len(t, jobs, *connections)

	g.allSend("BZPOPMIN never:# 0")
	g.AwaitInfo("blocked_clients", strconv.Itoa(*connections))
	g.disperse()
}

func TestSubscribedConnectionsAllHearEveryMessageInOrder(t *testing.T) {
	const messages = 10
	g := gather(t)
	g.allSend("SUBSCRIBE news own:#")
	g.allHear(":1\r\n")
	g.allHear(":2\r\n")
	g.weigh()
	for i := range messages {
		assert.Equal(t, *connections, number(g.server, fmt.Sprint("PUBLISH news item", i)))
	}
	for i := range messages {
		g.allHear(fmt.Sprint("item", i, "\r\n"))
	}
	g.weigh()
	g.disperse()
}
