//go:build linux && !race

package eviction

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResidentMemoryFollowsMaxMemoryAsTheSizeOfValuesChanges(t *testing.T) {
	const maxMemory, headroom = 16 * mib, 40 * mib
	server, client := start(t, maxMemory, "allkeys-lru")
	before, err := server.ResidentBytes()
	require.NoError(t, err)
	for _, size := range []int{400, mib, 5000} {
		assert.Zero(t, fill(t, client, 64*mib, size))
		after, err := server.ResidentBytes()
		require.NoError(t, err)
		assert.Less(t, after-before, int64(maxMemory+headroom), "with values of %d bytes", size)
	}
}
