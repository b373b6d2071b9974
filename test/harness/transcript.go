package harness

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// An Exchange is a command and its replies.
type Exchange struct {
	Line    int
	Source  string // the command's line, after the comments and blank lines that lead up to it
	Args    []string
	Replies map[Protocol]string
}

// LoadTranscript reads a file in the format that package transcripts describes.
func LoadTranscript(tb testing.TB, path string) []Exchange {
	tb.Helper()
	text, err := os.ReadFile(path)
	require.NoError(tb, err)

	var exchanges []Exchange
	var source string
	for i, line := range strings.Split(string(text), "\n") {
		switch mark, rest, _ := strings.Cut(line, " "); mark {
		case "", "#":
			source += line + "\n"
		case ">":
			words, err := resp.SplitWords([]byte(rest))
			require.NoError(tb, err, "%s:%d", path, i+1)
			e := Exchange{Line: i + 1, Source: source + line + "\n", Replies: map[Protocol]string{}}
			for _, word := range words {
				e.Args = append(e.Args, string(word))
			}
			exchanges, source = append(exchanges, e), ""
		case "2", "3":
			reply, err := strconv.Unquote(rest)
			require.NoError(tb, err, "%s:%d", path, i+1)
			require.NotEmpty(tb, exchanges, "%s:%d: a reply before any command", path, i+1)
			replies := exchanges[len(exchanges)-1].Replies
			replies[RESP3] = reply
			if mark == "2" {
				replies[RESP2] = reply
			}
		default:
			tb.Fatalf("%s:%d: not a comment, a command or a reply", path, i+1)
		}
	}
	require.NotEmpty(tb, exchanges, path)
	return exchanges
}
