package disk

import (
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADirectoryThatCannotBeSyncedIsNoError(t *testing.T) {
	dir, err := os.Open("/proc")
	require.NoError(t, err)
	defer dir.Close()
	require.ErrorIs(t, dir.Sync(), syscall.EINVAL)
	assert.NoError(t, OS{}.SyncDir("/proc"))
}

func TestAFailedSyncIsStillAnError(t *testing.T) {
	for _, errno := range []syscall.Errno{syscall.EIO, syscall.ENOSPC, syscall.EROFS} {
		require.ErrorIs(t, unlessUnsupported(&fs.PathError{Op: "sync", Err: errno}), errno)
	}
	assert.ErrorIs(t, OS{}.SyncDir("/no/such"), fs.ErrNotExist)
}
