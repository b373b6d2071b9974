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
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// replay checks every transcript in a directory of testdata, each on a server of its own.
func replay(t *testing.T, dir string, start func(testing.TB, ...string) *harness.Process) {
	t.Helper()
	for _, path := range transcriptsIn(t, dir) {
		exchanges := harness.LoadTranscript(t, path)
		for _, protocol := range harness.Protocols {
			t.Run(filepath.Base(path)+"/"+protocol.String(), func(t *testing.T) {
				client := start(t).Connect(t, protocol)
				for _, e := range exchanges {
					want, got := withoutSize(e.Args, e.Replies[protocol]), withoutSize(e.Args, client.Do(e.Args...).Raw)
					assert.Equal(t, want, got, "%s:%d: %.80q", path, e.Line, e.Args)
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
