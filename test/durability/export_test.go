//go:build redis

package durability

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisCLIFetchesASnapshotThatRedisLoadsEvenOfCompactBitmaps(t *testing.T) {
	s, dir := start(t, copyOf(t, "testdata/bitloom-0.1.0-compact", ways["snapshot"]...)), t.TempDir()
	require.Equal(t, "1", s.Info("rdb_compact_bitmaps"))
	path := filepath.Join(dir, "dump.rdb")
	for _, args := range []command{{"redis-cli", "-u", "redis://" + s.Addr, "--rdb", path}, {"redis-check-rdb", path}} {
		output, err := exec.Command(args[0], args[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	assert.Equal(t, s.Contents(), harness.Redis(t, "--dir", dir).Connect(t, harness.RESP2).Contents())
}
