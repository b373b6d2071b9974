package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireFile(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, []any{text, mode}, []any{string(contents), info.Mode()})
}

func TestAPrivateFileStartsAsItsOwnersAndKeepsAnyOtherMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "users.acl")
	require.NoError(t, ReplacePrivate(path, "first"))
	requireFile(t, path, "first", 0o600)
	for _, mode := range []fs.FileMode{0o400, 0o666} {
		require.NoError(t, os.Chmod(path, mode))
		require.NoError(t, ReplacePrivate(path, "next"))
		requireFile(t, path, "next", mode)
	}
}

func TestAPrivateFileIsNotWrittenThroughALeftover(t *testing.T) {
	dir := t.TempDir()
	path, other := filepath.Join(dir, "users.acl"), filepath.Join(dir, "other")
	require.NoError(t, os.WriteFile(other, []byte("untouched"), 0o600))
	require.NoError(t, os.Symlink(other, TempPath(path)))
	require.NoError(t, ReplacePrivate(path, "secret"))
	requireFile(t, path, "secret", 0o600)
	requireFile(t, other, "untouched", 0o600)
}

func TestAFailedReplacementLeavesNoCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "directory")
	require.NoError(t, os.Mkdir(path, 0o700))
	require.Error(t, ReplacePrivate(path, "secret"))
	assert.NoFileExists(t, TempPath(path))
}
