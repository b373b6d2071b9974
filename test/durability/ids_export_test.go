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

func TestABackupKeepsItsDictionariesAndRedisRefusesItByName(t *testing.T) {
	s, dir := start(t, t.TempDir()), t.TempDir()
	s.must(assignment("d", 0, 1000), "SET other value")
	path := filepath.Join(dir, "dump.rdb")
	require.NoError(t, exec.Command("redis-cli", "-u", "redis://"+s.Addr, "--rdb", path).Run())
	require.NoError(t, exec.Command("redis-check-rdb", path).Run())
	assert.Equal(t, s.Contents(), start(t, copyOf(t, dir)).Contents())

	redis, err := harness.Launch(harness.Options{Path: "redis-server", Dir: dir})
	require.NoError(t, err)
	require.Error(t, redis.AwaitReady())
	output, _ := redis.Wait()
	assert.Contains(t, output, "BLid-dict")
}
