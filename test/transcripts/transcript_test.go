// Package transcripts replays text files of commands and replies, in both protocols.
//
// A transcript runs on one connection to an empty server:
//
//	# a comment
//	> GET "a key"    a command, in redis-cli's quoting
//	2 "$-1\r\n"      the RESP2 reply's exact bytes, as a Go string literal
//	3 "_\r\n"        the RESP3 reply, where it differs
//
// Those in testdata/redis were recorded from Redis 8.8, and those in testdata/redisbloom with
// RedisBloom loaded. The build tags redis and redisbloom check each set against its source again.
// To extend the first set, add commands without replies and run
//
//	go test -tags redis ./test/transcripts -run AgainstRedis$ -record
//
// Those in testdata/bitloom hold the replies in which Bitloom differs on purpose.
package transcripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/resp"
	"github.com/bitloom/bitloom/test/harness"
)

// An exchange is a command and its replies.
type exchange struct {
	line    int
	source  string // the command's line, after the comments and blank lines that lead up to it
	args    []string
	replies map[harness.Protocol]string
}

func load(t *testing.T, path string) []exchange {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)

	var exchanges []exchange
	var source string
	for i, line := range strings.Split(string(text), "\n") {
		switch mark, rest, _ := strings.Cut(line, " "); mark {
		case "", "#":
			source += line + "\n"
		case ">":
			words, err := resp.SplitWords([]byte(rest))
			require.NoError(t, err, "%s:%d", path, i+1)
			e := exchange{line: i + 1, source: source + line + "\n", replies: map[harness.Protocol]string{}}
			for _, word := range words {
				e.args = append(e.args, string(word))
			}
			exchanges, source = append(exchanges, e), ""
		case "2", "3":
			reply, err := strconv.Unquote(rest)
			require.NoError(t, err, "%s:%d", path, i+1)
			require.NotEmpty(t, exchanges, "%s:%d: a reply before any command", path, i+1)
			replies := exchanges[len(exchanges)-1].replies
			replies[harness.RESP3] = reply
			if mark == "2" {
				replies[harness.RESP2] = reply
			}
		default:
			t.Fatalf("%s:%d: not a comment, a command or a reply", path, i+1)
		}
	}
	require.NotEmpty(t, exchanges, path)
	return exchanges
}

// replay checks every transcript in a directory of testdata, each on a server of its own.
func replay(t *testing.T, dir string, start func(testing.TB, ...string) *harness.Process) {
	t.Helper()
	for _, path := range transcriptsIn(t, dir) {
		exchanges := load(t, path)
		for _, protocol := range harness.Protocols {
			t.Run(filepath.Base(path)+"/"+protocol.String(), func(t *testing.T) {
				client := start(t).Connect(t, protocol)
				for _, e := range exchanges {
					want, got := withoutSize(e.args, e.replies[protocol]), withoutSize(e.args, client.Do(e.args...).Raw)
					assert.Equal(t, want, got, "%s:%d: %.80q", path, e.line, e.args)
				}
			})
		}
	}
}

func transcriptsIn(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", dir, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

var sizeField = regexp.MustCompile(`(\+Size\r\n:)\d+`)

// withoutSize blanks the figure in BF.INFO and CF.INFO that is each server's own memory use.
func withoutSize(args []string, reply string) string {
	if len(args) == 3 && strings.EqualFold(args[0], "BF.INFO") && strings.EqualFold(args[2], "SIZE") {
		reply = strings.Replace(reply, "*1\r\n:", "*1\r\n+Size\r\n:", 1) // RESP2 leaves the name out
	}
	return sizeField.ReplaceAllString(reply, "$1")
}
