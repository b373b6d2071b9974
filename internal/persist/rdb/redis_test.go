//go:build redisbloom

package rdb

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisChecksBothFormatsAndSavesWhatItLoadedFromThePortableOne(t *testing.T) {
	s, server := allValues(t), harness.RedisBloom(t, "--enable-debug-command", "yes")
	redis, path := server.Connect(t, harness.RESP2), filepath.Join(server.Dir, "dump.rdb")
	for _, compact := range []bool{true, false} {
		require.NoError(t, os.WriteFile(path, s.file(t, compact), 0o600))
		output, err := exec.Command("redis-check-rdb", path).CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "Checksum OK")
	}
	require.NoError(t, redis.Do("DEBUG", "RELOAD", "NOSAVE").Err())
	require.NoError(t, redis.Do("SAVE").Err())
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "REDIS0014", string(file[:headerLen]))
	assert.Equal(t, s.described(), load(t, file).described())
}
