package aof

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/disk/disktest"
)

const withHistory = `# a comment
file a.2.base.rdb seq 2 type b
file a.1.base.rdb seq 1 type h
file a.1.incr.aof seq 1 type h startoffset 0 endoffset 9

type i seq 2 file "a.2.incr.aof" startoffset 9
`

func TestHistoryCommentsAndUnknownFieldsArePassedOver(t *testing.T) {
	manifest, err := Dir{Path: "/log", Prefix: "a"}.parseManifest([]byte(withHistory))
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
		manifest, err := dir.parseManifest([]byte(text))
		if err != nil {
			require.ErrorContains(t, err, "at offset ")
			return
		}
		for i, part := range manifest {
			require.Equal(t, dir.Path, filepath.Dir(part.Path))
			require.False(t, part.Base && i > 0)
		}
		require.NoError(t, dir.commit(manifest))
		again, err := dir.readManifest()
		require.NoError(t, err)
		require.Equal(t, manifest, again)
	})
}
