//go:build redis

package transcripts

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

var recording = flag.Bool("record", false, "rewrite the replies in testdata/redis with those of Redis")

func TestRecordingsHoldAgainstRedis(t *testing.T) {
	if *recording {
		for _, path := range transcriptsIn(t, "redis") {
			record(t, path)
		}
	}
	replay(t, "redis", harness.Redis)
}

func record(t *testing.T, path string) {
	t.Helper()
	resp2, resp3 := harness.Redis(t).Connect(t, harness.RESP2), harness.Redis(t).Connect(t, harness.RESP3)
	var text []byte
	for _, e := range harness.LoadTranscript(t, path) {
		two, three := resp2.Do(e.Args...).Raw, resp3.Do(e.Args...).Raw
		text = fmt.Appendf(text, "%s2 %+q\n", e.Source, two)
		if three != two {
			text = fmt.Appendf(text, "3 %+q\n", three)
		}
	}
	require.NoError(t, os.WriteFile(path, text, 0o644))
}
