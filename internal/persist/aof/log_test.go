package aof

import (
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

func text(contents string) func(disk.File) error {
	return func(file disk.File) error {
		_, err := io.WriteString(file, contents)
		return err
	}
}

func newLog(t *testing.T, dir Dir) *Log {
	t.Helper()
	l, err := Create(dir)
	require.NoError(t, err)
	l.SyncAlways = func() bool { return true }
	require.NoError(t, l.Rebase(text("")))
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func joined(t *testing.T, files *disktest.FS) (all string) {
	t.Helper()
	manifest, err := Dir{files, "/data/log", "a"}.Read()
	require.NoError(t, err)
	for _, part := range manifest {
		all += files.Files()[part.Path]
	}
	return all
}

func TestACutMayFallAnywhereInAWriteAndAnyOfItsStepsMayFail(t *testing.T) {
	const journal = "0123"
	for cut := range len(journal) + 1 {
		for failAt, steps := 0, 0; failAt <= steps; failAt++ {
			files := disktest.New("/data")
			l := newLog(t, Dir{files, "/data/log", "a"})
			steps = 0
			files.Before = func(disktest.Step) error {
				if steps++; steps == failAt {
					return assert.AnError
				}
				return nil
			}
			l.CutAt(int64(cut))
			n, err := l.Write([]byte(journal))
			if err != nil {
				_, err = l.Write([]byte(journal[n:]))
			}
			if err != nil {
				require.Error(t, l.Broken(), "only a failed sync is for good")
				continue
			}
			require.Equal(t, journal, joined(t, files.AfterPowerCut(disktest.Everything)))
			if err := l.Rebase(text(journal[:cut])); failAt == 0 {
				require.NoError(t, err)
			}
			require.Equal(t, journal, joined(t, files.AfterPowerCut(disktest.Everything)))
		}
	}
}

func TestAnyFileNameSurvivesTheManifestOnARealDisk(t *testing.T) {
	for _, prefix := range []string{"appendonly.aof", "a b", `"it's"`, "new\nline\\", "#\xff"} {
		dir := Dir{disk.OS{}, filepath.Join(t.TempDir(), "log"), prefix}
		_, err := newLog(t, dir).Write([]byte("abc"))
		require.NoError(t, err)
		manifest, err := dir.Read()
		require.NoError(t, err)
		assert.EqualValues(t, 3, manifest.Size(), "reserved space is no part of the file")
	}
}

func TestAPositionIsReachedByItsOwnFileOrOnceThatIsRewritten(t *testing.T) {
	m := Manifest{{Seq: 9, Base: true, Size: 99}, {Seq: 3, Size: 10}, {Seq: 4}}
	for position, want := range map[Position]bool{
		{2, 99}: true, {3, 10}: true, {3, 11}: false, {4, 0}: true, {4, 1}: false, {9, 0}: false,
	} {
		assert.Equal(t, want, m.Reaches(position), position)
	}
}

// waitsForALock reports whether a goroutine inside the function is blocked on a mutex.
// A synctest bubble cannot tell, because it does not count that as being blocked.
func waitsForALock(function string) bool {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "[sync.Mutex.Lock") && strings.Contains(stack, function) {
			return true
		}
	}
	return false
}

func TestAWriteIsNotDurableIfAnotherSyncHasTakenItsError(t *testing.T) {
	files := disktest.New("/data")
	l := newLog(t, Dir{files, "/data/log", "a"})
	l.SyncAlways = func() bool { return false }
	_, err := l.Write([]byte("1"))
	require.NoError(t, err)

	l.SyncAlways = func() bool { return true }
	var failed atomic.Bool
	written := make(chan error, 1)
	files.Before = func(step disktest.Step) error {
		if step.Op != "sync" || failed.Swap(true) { // Linux reports a failure only once
			return nil
		}
		go func() {
			_, err := l.Write([]byte("2"))
			written <- err
		}()
		assert.Eventually(t, func() bool { return len(written) > 0 || waitsForALock("aof.(*Log).Write(") },
			time.Minute, time.Millisecond, "the writer neither overtook this sync nor waited for it")
		return syscall.EIO
	}
	require.ErrorIs(t, l.Sync(), syscall.EIO)
	require.ErrorIs(t, <-written, syscall.EIO)
}
