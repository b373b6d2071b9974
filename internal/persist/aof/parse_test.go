package aof

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

const withHistory = `# a comment
file a.2.base.rdb seq 2 type b
file a.1.incr.aof seq 1 type h startoffset 0 endoffset 9
file a.1.base.rdb seq 1 type h

type i seq 2 file "a.2.incr.aof" startoffset 9
`

func TestHistoryCommentsAndUnknownFieldsArePassedOver(t *testing.T) {
	manifest, _, err := Dir{Path: "/log", Prefix: "a"}.parseManifest([]byte(withHistory))
	require.NoError(t, err)
	assert.Equal(t, Manifest{{Path: "/log/a.2.base.rdb", Seq: 2, Base: true}, {Path: "/log/a.2.incr.aof", Seq: 2}}, manifest)
}

func FuzzAManifestStaysInItsDirectoryAndReadsBack(f *testing.F) {
	for _, seed := range []string{withHistory, "file ../a seq 1 type b\n", "file .. seq 1 type i\n", "file 'a b' seq 1 type i"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := disktest.New("/log")
		dir := Dir{files, "/log", "a"}
		manifest, _, err := dir.parseManifest([]byte(text))
		if err != nil {
			require.ErrorContains(t, err, "at offset ")
			return
		}
		for i, part := range manifest {
			require.Equal(t, dir.Path, filepath.Dir(part.Path))
			require.False(t, part.Base && i > 0)
		}
		require.NoError(t, dir.commit(manifest))
		again, _, err := dir.readManifest()
		require.NoError(t, err)
		require.Equal(t, manifest, again)
	})
}

// Redis 8.8 wrote these under aof-disable-auto-gc: after a rewrite, and after another with appendonly off.
const (
	oldest = "file a.1.incr.aof seq 1 type h startoffset 0\nfile a.1.base.rdb seq 1 type h\n"

	afterRewrite = "file a.2.base.rdb seq 2 type b\n" + oldest + "file a.2.incr.aof seq 2 type i startoffset 1\n"
	afterLogOff  = "file a.3.base.rdb seq 3 type b\n" +
		"file a.2.incr.aof seq 2 type h startoffset 1 endoffset 2\nfile a.2.base.rdb seq 2 type h\n" + oldest
)

// readBeside reads a manifest from a directory in which each file that listing names has data.
func readBeside(t *testing.T, listing, manifest string) (Manifest, error) {
	t.Helper()
	dir := Dir{disktest.New("/log"), "/log", "a"}
	contents := map[string]string{"a.manifest": manifest}
	for line := range strings.Lines(listing) {
		contents[strings.Fields(line)[1]] = "data"
	}
	for name, text := range contents {
		require.NoError(t, disk.Write(dir.FS, filepath.Join(dir.Path, name), func(file disk.File) error {
			_, err := file.Write([]byte(text))
			return err
		}))
	}
	return dir.Read()
}

func TestALogOpensWhileRedisStillKeepsItsHistory(t *testing.T) {
	for text, want := range map[string][]string{
		afterRewrite: {"a.2.base.rdb", "a.2.incr.aof"},
		afterLogOff:  {"a.3.base.rdb"},
	} {
		manifest, err := readBeside(t, text, text)
		var names []string
		for _, part := range manifest {
			names = append(names, filepath.Base(part.Path))
		}
		require.NoError(t, err)
		assert.Equal(t, want, names)
	}
}

func TestHistoryDoesNotHideALiveFile(t *testing.T) {
	for damaged, complaint := range map[string]string{
		strings.Replace(afterRewrite, "type i", "type h", 1): "its base is not",
		strings.Replace(afterRewrite, "type b", "type h", 1): "does not list",
		"file a.2.base.rdb seq 2 type b\n" + oldest:          "does not list /log/a.2.incr.aof",
	} {
		_, err := readBeside(t, afterRewrite, damaged)
		assert.ErrorContains(t, err, complaint, damaged)
	}
}
