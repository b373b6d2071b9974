//go:build linux

package stress

import (
	"flag"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

var rude = flag.Int("rude", 4, "how many slow, vanishing or never-reading clients of each kind")

var mebibyte = strings.Repeat("0123456789abcdef", mib/16)

// flood asks for more than the sockets' buffers hold.
var flood = strings.Repeat("GET long\r\n", 24)

func startWithLongValue(t *testing.T, flags ...string) *server {
	t.Helper()
	t.Parallel()
	s := start(t, "", flags...)
	require.NoError(t, s.Do("SET", "long", mebibyte).Err())
	return s
}

func (s *server) dialRaw(input string) *harness.Conn {
	s.t.Helper()
	conn := s.dial()
	_, err := io.WriteString(conn, input)
	require.NoError(s.t, err)
	return conn
}

func TestSlowWritersAreAnsweredAndHoldNobodyUp(t *testing.T) {
	s := startWithLongValue(t)
	var conns []*harness.Conn
	for range *rude {
		conns = append(conns, s.dialRaw("MULTI\r\n"))
	}
	for _, b := range harness.AppendCommand(harness.AppendCommand(nil, "INCR", "slow"), "EXEC") {
		assert.Zero(t, number(s, "EXISTS slow"))
		for _, conn := range conns {
			_, err := conn.Write([]byte{b})
			require.NoError(t, err)
		}
	}
	for _, conn := range conns {
		assert.Equal(t, "OK QUEUED 1", receive(t, conn).Text+" "+receive(t, conn).Text+" "+receive(t, conn).Text)
		conn.Close()
	}
	assert.Equal(t, strconv.Itoa(*rude), s.must("GET slow").Text)
	s.endWithoutLeaks()
}

func TestSlowReadersGetTheValueAsItWasWhenTheyAsked(t *testing.T) {
	const replies = 8
	s := startWithLongValue(t)
	var conns []*harness.Conn
	for range *rude {
		conns = append(conns, s.dialRaw(strings.Repeat("GET long\r\n", replies)+"INCR asked\r\n"))
	}
	harness.Await(t, "every request to run", func() bool { return s.must("GET asked").Text == strconv.Itoa(*rude) })
	for i := range replies {
		s.must("SETRANGE long " + strconv.Itoa(i*mib/replies) + " changed")
		for _, conn := range conns {
			require.Zero(t, strings.Compare(mebibyte, receive(t, conn).Text))
		}
	}
	for _, conn := range conns {
		conn.Close()
	}
	s.endWithoutLeaks()
}

func TestVanishingClientsLeaveNothingBehind(t *testing.T) {
	s := startWithLongValue(t)
	inputs := []string{
		"",
		"*3\r\n$3\r\nSET\r\n$4\r\nhalf\r\n$2000000\r\n" + mebibyte[:100*kib],
		"WATCH long\r\nMULTI\r\nSET half done\r\n",
		"BLPOP jobs 0\r\n",
		"BLMOVE jobs half LEFT LEFT 0\r\nPING\r\n",
		"WAIT 1 0\r\n",
		"SUBSCRIBE news\r\nPSUBSCRIBE n*\r\n",
		"HELLO 3\r\nCLIENT TRACKING ON BCAST\r\n",
		"MONITOR\r\n",
		"PSYNC ? -1\r\n",
		flood,
	}
	for i := range *rude {
		var conns []*harness.Conn
		for _, input := range inputs {
			conns = append(conns, s.dialRaw(input))
		}
		if i%4 < 2 { // the others race with their own requests
			harness.Await(t, "the clients to block", func() bool { return s.InfoInt("blocked_clients") >= 2 })
		}
		s.must("PUBLISH news item")
		for _, conn := range conns {
			leave := []func() error{conn.Close, conn.Reset}[i%2]
			require.NoError(t, leave())
		}
	}
	receive(t, s.dial("QUIT")) // so all before it have been accepted
	s.AwaitInfo("connected_clients", "1")
	for field := range strings.FieldsSeq("blocked_clients watching_clients tracking_clients tracking_total_prefixes " +
		"pubsub_channels pubsub_patterns connected_slaves") {
		s.AwaitInfo(field, "0")
	}
	s.must("RPUSH jobs one")
	assert.ElementsMatch(t, []string{"long", "jobs"}, s.must("KEYS *").Texts())
	s.endWithoutLeaks()
}

func TestClientsThatNeverReadAreClosedAtTheirLimit(t *testing.T) {
	s := startWithLongValue(t, "--client-output-buffer-limit", "normal 2mb 0 0 pubsub 1mb 0 0")
	for range *rude {
		s.dialRaw(flood)
		receive(t, s.dial("MONITOR"))
		receive(t, s.dial("SUBSCRIBE news"))
	}
	for giveUp := time.Now().Add(harness.Patience); s.InfoInt("client_output_buffer_limit_disconnections") < 3**rude; {
		require.True(t, time.Now().Before(giveUp), "some are still connected")
		require.NoError(t, s.Do("PUBLISH", "news", mebibyte[:256*kib]).Err())
	}
	s.endWithoutLeaks()
}
