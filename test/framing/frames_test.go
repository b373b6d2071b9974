// Package framing checks, over real sockets, how the server takes odd, bad and badly timed input.
package framing

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	ping = "*1\r\n$4\r\nPING\r\n"
	pong = "+PONG\r\n"
)

var oddFrames = map[string]struct{ input, replies string }{
	"an empty array":         {"*0\r\n", ""},
	"a null array":           {"*-1\r\n", ""},
	"a negative count":       {"*-7\r\n", ""},
	"empty lines":            {"\r\n\n \t \r\n", ""},
	"an empty argument":      {"*2\r\n$4\r\nECHO\r\n$0\r\n\r\n", "$0\r\n\r\n"},
	"a frame in an argument": {"*2\r\n$4\r\nECHO\r\n$14\r\n" + ping + "\r\n", "$14\r\n" + ping + "\r\n"},
	"inline":                 {"ECHO hi\r\n", "$2\r\nhi\r\n"},
	"inline with a bare LF":  {"ECHO hi\n", "$2\r\nhi\r\n"},
	"inline with tabs":       {"\tECHO \t hi\t\r\n", "$2\r\nhi\r\n"},
	"double quotes":          {`ECHO "\x41 \n\t\"\\\xzz"` + "\r\n", "$9\r\nA \n\t\"\\xzz\r\n"},
	"single quotes":          {`ECHO 'a\nb\'c'` + "\r\n", "$6\r\na\\nb'c\r\n"},
	"empty quotes":           {`ECHO ""` + "\r\n", "$0\r\n\r\n"},
	"a quote inside a word":  {`ECHO a"b c"` + "\r\n", "$4\r\nab c\r\n"},
	"a first byte of $":      {"$4\r\nPING\r\n", "-ERR unknown command '$4'\r\n" + pong},
	"a $ with a bad length":  {"$-5 x\r\n", "-ERR unknown command '$-5', with args beginning with: 'x' \r\n"},
}

var badFrames = map[string]struct{ input, reason string }{
	"a count of letters":     {"*abc\r\n", "invalid multibulk length"},
	"no count":               {"*\r\n", "invalid multibulk length"},
	"a count of 2^31":        {"*2147483648\r\n", "invalid multibulk length"},
	"a count of 2^63-1":      {"*9223372036854775807\r\n", "invalid multibulk length"},
	"a count of 2^64+1":      {"*18446744073709551617\r\n", "invalid multibulk length"},
	"a length of -1":         {"*1\r\n$-1\r\n", "invalid bulk length"},
	"a length of -2":         {"*1\r\n$-2\r\n", "invalid bulk length"},
	"a length of letters":    {"*1\r\n$abc\r\n", "invalid bulk length"},
	"no length":              {"*1\r\n$\r\n", "invalid bulk length"},
	"a length over 512 MiB":  {"*1\r\n$536870913\r\n", "invalid bulk length"},
	"a length of 2^63-1":     {"*1\r\n$9223372036854775807\r\n", "invalid bulk length"},
	"a length of 2^64+4":     {"*1\r\n$18446744073709551620\r\n", "invalid bulk length"},
	"a bad second length":    {"*2\r\n$4\r\nECHO\r\n$-1\r\n", "invalid bulk length"},
	"an integer argument":    {"*1\r\n:1\r\n", "expected '$', got ':'"},
	"a nested array":         {"*1\r\n*1\r\n", "expected '$', got '*'"},
	"an open double quote":   {"ECHO \"abc\r\n", "unbalanced quotes in request"},
	"an open single quote":   {"ECHO 'abc\r\n", "unbalanced quotes in request"},
	"a letter after a quote": {"ECHO \"a\"b\r\n", "unbalanced quotes in request"},
}

// A delivery is a way of writing input to the socket.
type delivery func(conn io.Writer, input string) error

var deliveries = map[string]delivery{"at once": inPiecesOf(1 << 30), "byte by byte": inPiecesOf(1)}

func inPiecesOf(size int) delivery {
	return func(conn io.Writer, input string) error {
		for ; input != ""; input = input[min(size, len(input)):] {
			if _, err := io.WriteString(conn, input[:min(size, len(input))]); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestOddFramesAreUnderstood(t *testing.T) {
	server := harness.Bitloom(t)
	for name, frame := range oddFrames {
		for how, deliver := range deliveries {
			t.Run(name+"/"+how, func(t *testing.T) {
				assert.Equal(t, pong+frame.replies+pong, converse(t, server, deliver, ping+frame.input+ping))
			})
		}
	}
}

// Redis 8.8 itself may stay silent when a bad frame arrives in pieces.
func TestBadFramesGetAnErrorAfterEarlierRepliesAndThenAClose(t *testing.T) {
	server := harness.Bitloom(t)
	for name, frame := range badFrames {
		for how, deliver := range deliveries {
			t.Run(name+"/"+how, func(t *testing.T) {
				replies := provoke(t, server, deliver, ping+frame.input+"SET later 1\r\n")
				assert.Equal(t, pong+protocolError(frame.reason), replies)
			})
		}
	}
	assertEmpty(t, server)
}

func TestALineWithNoEndIsCutOff(t *testing.T) {
	server := harness.Bitloom(t)
	for start, reason := range map[string]string{
		"ECHO 1":  "too big inline request",
		"*":       "too big mbulk count string",
		"*1\r\n$": "too big bulk count string",
	} {
		replies := provoke(t, server, inPiecesOf(4096), ping+start+strings.Repeat("1", 64<<10))
		assert.Equal(t, pong+protocolError(reason), replies)
	}
}

func TestALineOfThirtyThousandWordsIsServed(t *testing.T) {
	input := "SET k v\r\nEXISTS" + strings.Repeat(" k", 30_000) + "\r\n"
	assert.Equal(t, "+OK\r\n:30000\r\n", converse(t, harness.Bitloom(t), inPiecesOf(4096), input))
}

func TestAnHTTPRequestIsDroppedWithoutAWord(t *testing.T) {
	server := harness.Bitloom(t)
	for _, start := range []string{"POST / HTTP/1.1\r\n", "post\r\n", "Host: localhost\r\n", "*1\r\n$5\r\nHOST:\r\n"} {
		for _, deliver := range deliveries {
			assert.Empty(t, provoke(t, server, deliver, start+"\r\nSET later 1\r\n"), "%q", start)
		}
	}
	assertEmpty(t, server)
}

func TestQuitEndsAPipeline(t *testing.T) {
	server := harness.Bitloom(t)
	assert.Equal(t, pong+"+OK\r\n", provoke(t, server, deliveries["at once"], ping+"QUIT\r\nSET later 1\r\n"))
	assertEmpty(t, server)
}

func TestUnfinishedInputHasNoEffect(t *testing.T) {
	server := harness.Bitloom(t)
	set := string(harness.AppendCommand(nil, "SET", "k", "v"))
	inputs := []string{"SET k v", "*2147483647\r\n", "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$536870912\r\nv"}
	for length := range len(set) {
		inputs = append(inputs, set[:length])
	}
	for _, input := range inputs {
		assert.Equal(t, pong, converse(t, server, deliveries["at once"], ping+input), "%q", input)
	}
	assert.Equal(t, "+OK\r\n+QUEUED\r\n", converse(t, server, deliveries["at once"], "MULTI\r\n"+set))
	assertEmpty(t, server)
}

// Waiting for the first reply makes sure that the server has seen the first part on its own.
func TestAFrameMayBeSplitAnywhere(t *testing.T) {
	conn := connect(t, harness.Bitloom(t))
	for _, frame := range []string{"*2\r\n$4\r\nECHO\r\n$10\r\n01234\r\n789\r\n", "ECHO \"01234\\r\\n789\"\r\n"} {
		for at := range len(frame) {
			for _, turn := range [][2]string{{ping + frame[:at], pong}, {frame[at:], "$10\r\n01234\r\n789\r\n"}} {
				_, err := io.WriteString(conn, turn[0])
				require.NoError(t, err)
				reply, err := conn.Receive()
				require.NoError(t, err)
				require.Equal(t, turn[1], reply.Raw, "split after %q", frame[:at])
			}
		}
	}
}

func protocolError(reason string) string { return "-ERR Protocol error: " + reason + "\r\n" }

func connect(t *testing.T, server *harness.Process) *harness.Conn {
	t.Helper()
	return server.Connect(t, harness.RESP2).Conn
}

// converse delivers input, closes the sending half, and returns all that the server says.
func converse(t *testing.T, server *harness.Process, deliver delivery, input string) string {
	t.Helper()
	conn := connect(t, server)
	require.NoError(t, deliver(conn, input))
	require.NoError(t, conn.CloseWrite())
	replies, err := io.ReadAll(conn)
	require.NoError(t, err)
	return string(replies)
}

// provoke returns all that the server says before it closes of its own accord, perhaps mid-input.
func provoke(t *testing.T, server *harness.Process, deliver delivery, input string) string {
	t.Helper()
	conn := connect(t, server)
	if err := deliver(conn, input); !isClosedByPeer(err) {
		require.NoError(t, err)
	}
	replies, err := io.ReadAll(conn)
	if !isClosedByPeer(err) {
		require.NoError(t, err)
	}
	return string(replies)
}

func isClosedByPeer(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func assertEmpty(t *testing.T, server *harness.Process) {
	t.Helper()
	assert.Equal(t, ":0\r\n", server.Connect(t, harness.RESP2).Do("DBSIZE").Raw)
}
