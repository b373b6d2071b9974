package framing

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

var mebibyte = strings.Repeat("0123456789abcdef", 1<<16)

func TestAMillionArgumentsArriveInSmallPieces(t *testing.T) {
	input := "SET k v\r\n*1000001\r\n$6\r\nEXISTS\r\n" + strings.Repeat("$1\r\nk\r\n", 1_000_000)
	assert.Equal(t, "+OK\r\n:1000000\r\n", converse(t, harness.Bitloom(t), inPiecesOf(16<<10), input))
}

// Both the commands and the replies are far more than the sockets' buffers hold.
func TestALongPipelineIsAnsweredThoughNothingIsReadUntilItIsSent(t *testing.T) {
	commands := make([][]string, 200_000)
	for i := range commands {
		commands[i] = []string{"ECHO", mebibyte[:150] + strconv.Itoa(i)}
	}
	replies := harness.Bitloom(t).Connect(t, harness.RESP2).Pipeline(commands...)
	assert.True(t, slices.EqualFunc(commands, replies, func(args []string, reply harness.Reply) bool {
		return args[1] == reply.Text
	}))
}

// Redis itself drops the replies that do not fit in the socket's buffer.
func TestEveryReplyFollowsAHalfClose(t *testing.T) {
	input := string(harness.AppendCommand(nil, "SET", "k", mebibyte)) + strings.Repeat("GET k\r\n", 32) + ping
	want := "+OK\r\n" + strings.Repeat("$1048576\r\n"+mebibyte+"\r\n", 32) + pong
	got := converse(t, harness.Bitloom(t), deliveries["at once"], input)
	require.Equal(t, len(want), len(got)) //nolint:testifylint // Len would print every byte
	assert.Zero(t, strings.Compare(want, got))
}

func TestAClientThatNeverReadsIsClosedAtTheOutputLimit(t *testing.T) {
	server := harness.Bitloom(t, "--client-output-buffer-limit", "normal 8mb 0 0")
	reader, deaf := server.Connect(t, harness.RESP2), connect(t, server)
	reader.Do("SET", "k", mebibyte)

	require.NoError(t, deaf.Send(slices.Repeat([][]string{{"GET", "k"}}, 64)...))
	require.Eventually(t, func() bool {
		_, err := io.WriteString(deaf, "\r\n") // the only way to see a close without reading
		return isClosedByPeer(err)
	}, harness.Patience, 5*time.Millisecond)

	// The limit is on what waits unread, not on what a connection is ever sent.
	for range 16 {
		require.Zero(t, strings.Compare(mebibyte, reader.Do("GET", "k").Text))
	}
}

func TestSIGTERMEndsTheServerCleanlyWhateverItsClientsAreDoing(t *testing.T) {
	server := harness.Bitloom(t)
	server.Connect(t, harness.RESP2).Do("SET", "k", mebibyte)
	for _, input := range []string{"", "*2\r\n$3\r\nGET", "WATCH k\r\nMULTI\r\nDEL k\r\n", strings.Repeat("GET k\r\n", 32)} {
		conn := connect(t, server)
		_, err := io.WriteString(conn, ping+input)
		require.NoError(t, err)
		_, err = conn.Receive()
		require.NoError(t, err)
	}

	require.NoError(t, server.Stop())
}
