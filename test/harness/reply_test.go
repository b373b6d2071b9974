package harness

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, wire string) Reply {
	t.Helper()
	reply, err := ReadReply(bufio.NewReader(strings.NewReader(wire + "+next\r\n")))
	require.NoError(t, err)
	return reply
}

func TestEveryKindOfReplyKeepsItsExactBytes(t *testing.T) {
	for _, wire := range []string{
		"+OK\r\n", "-ERR no\r\n", ":-7\r\n", "$-1\r\n", "*-1\r\n", "_\r\n", "#t\r\n", ",1.5\r\n", "(12\r\n",
		"$0\r\n\r\n", "$4\r\na\r\nb\r\n", "=7\r\ntxt:abc\r\n", "!2\r\nno\r\n", "*0\r\n",
		"*2\r\n*1\r\n:1\r\n$1\r\nx\r\n", "%1\r\n+k\r\n~1\r\n:1\r\n", ">2\r\n+invalidate\r\n_\r\n",
	} {
		assert.Equal(t, wire, parse(t, wire).Raw)
	}
}

func TestMalformedRepliesAreNotMistakenForAClose(t *testing.T) {
	for _, wire := range []string{"+OK", "+OK\n", "\r\n", "?1\r\n", "$-2\r\n", "$1\r\nab\r\n", "$3\r\na", "*2\r\n:1\r\n"} {
		_, err := ReadReply(bufio.NewReader(strings.NewReader(wire)))
		require.Error(t, err, "%q", wire)
		require.NotErrorIs(t, err, io.EOF, "%q", wire)
	}
}

func TestUnorderedIgnoresOrderButKeepsPairsTogether(t *testing.T) {
	assert.Equal(t, "*2\r\n+a\r\n+b\r\n", parse(t, "*2\r\n+b\r\n+a\r\n").Unordered())
	assert.Equal(t, "%2\r\n+a\r\n:2\r\n+b\r\n:1\r\n", parse(t, "%2\r\n+b\r\n:1\r\n+a\r\n:2\r\n").Unordered())
}
