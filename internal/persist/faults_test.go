package persist_test

import (
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

func afterPowerCut(s *instance) *instance {
	return start(s.t, s.files.AfterPowerCut(disktest.Everything))
}

func TestWhileTheDiskFailsWritesAreRefusedAndReadsGoOn(t *testing.T) {
	for name, c := range map[string]struct {
		fault        func(disktest.Step) error
		acknowledged bool // the write that meets the fault
	}{
		"no space left to reserve": {failing(syscall.ENOSPC, "", "reserve"), true},
		"short writes":             {failing(syscall.ENOSPC, "", "write", "reserve"), false},
		"failed writes":            {failing(syscall.EIO, "", "write"), false},
		"failed syncs":             {failing(syscall.EIO, "", "sync", "syncdir"), false},
		"everything":               {func(disktest.Step) error { return syscall.EIO }, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := start(t, disktest.New(dataDir), "--appendfsync", "always")
				s.files.Before = c.fault
				s.run("APPEND v 1")
				require.Equal(t, c.acknowledged, s.Flush(true) == nil)
				for range 3 {
					require.ErrorContains(t, s.run("APPEND v refused").Err(), "MISCONF")
					require.Error(t, s.Status().LogTrouble)
					require.Equal(t, "1", s.run("GET v").Text)
					require.NoError(t, s.Flush(false))
					s.tick()
				}
				s.files.Before = nil
				s.tick()
				s.write("APPEND v 2")
				assert.Equal(t, "12", afterPowerCut(s).run("GET v").Text)
			})
		})
	}
}

func TestEachPolicySyncsWhenItSays(t *testing.T) {
	for policy, want := range map[string][2]string{"always": {"1", "1"}, "everysec": {"", "1"}, "no": {"", ""}} {
		s := start(t, disktest.New(dataDir), "--appendfsync", pick(policy == "no", "always", "no"))
		s.set("appendfsync", policy)
		s.write("SET v 1")
		assert.Equal(t, "1", start(t, s.killed()).run("GET v").Text, policy)
		assert.Equal(t, want[0], afterPowerCut(s).run("GET v").Text, policy)
		s.SyncLog()
		assert.Equal(t, want[1], afterPowerCut(s).run("GET v").Text, policy)
		require.NoError(t, s.Finish(persist.NoSave))
		assert.Equal(t, "1", afterPowerCut(s).run("GET v").Text, policy)
	}
}

func TestARefusedChangeOfSettingsLeavesThePolicyAsItWas(t *testing.T) {
	s := start(t, disktest.New(dataDir), "--appendfsync", "always")
	_, err := s.Settings.Set("appendfsync", "no", "dir", t.TempDir())
	require.ErrorContains(t, err, "turn appendonly off")
	s.write("SET v 1")
	assert.Equal(t, "1", afterPowerCut(s).run("GET v").Text)
}

func TestAReaderWaitsForTheWritesThatItHasSeen(t *testing.T) {
	s := start(t, disktest.New(dataDir), "--appendfsync", "always")
	s.run("SET v 1")
	require.NoError(t, s.Flush(false))
	assert.Equal(t, "1", afterPowerCut(s).run("GET v").Text)
}

func TestAFailedSnapshotRefusesWritesUntilOneSucceedsUnlessToldOtherwise(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, disktest.New(dataDir))
		s.files.Before = failing(syscall.ENOSPC, "dump.rdb", "write")
		require.ErrorContains(t, s.admin("SAVE"), "no space left")
		assert.NotContains(t, s.files.Files(), dataDir+"/temp-dump.rdb")
		require.ErrorContains(t, s.run("SET v 1").Err(), "MISCONF")
		s.set("stop-writes-on-bgsave-error", "no")
		s.write("SET v 1")
		s.set("stop-writes-on-bgsave-error", "yes")
		s.files.Before = nil
		s.tick()
		s.write("SET v 2")
	})
}

func TestARewriteThatFailsBeforeItsCutLeavesTheLogAsItWas(t *testing.T) {
	s := start(t, disktest.New(dataDir))
	manifest := s.files.Files()[manifestPath]
	s.run("APPEND v 1")
	s.files.Before = failing(syscall.EIO, "", "write")
	s.rewrite()
	s.files.Before = nil
	s.RetryLog()
	s.run("APPEND v 2")
	s.save() // it records a place in the log, which a cut would move
	s.write("APPEND v 3")
	assert.Equal(t, manifest, s.files.Files()[manifestPath])
	assert.Equal(t, "123", start(t, s.killed()).run("GET v").Text)
}

func TestAShutdownIsRefusedIfItWouldLoseDataOrAskedForASnapshot(t *testing.T) {
	for _, c := range []struct {
		appendOnly, fails string
		saving            persist.Saving
		stops             bool
	}{
		{"yes", "dump.rdb", persist.SaveIfPossible, true},
		{"yes", "dump.rdb", persist.MustSave, false},
		{"no", "dump.rdb", persist.SaveIfPossible, false},
		{"yes", "incr.aof", persist.NoSave, true},
		{"yes", "", persist.NoSave, false},
	} {
		s := start(t, disktest.New(dataDir), "--appendonly", c.appendOnly)
		s.write("SET v 1")
		s.files.Before = failing(syscall.EIO, c.fails, "sync")
		require.Equal(t, c.stops, s.Finish(c.saving) == nil, "%+v", c)
		s.files.Before = nil
		require.NoError(t, s.Finish(c.saving))
		assert.Equal(t, "1", afterPowerCut(s).run("GET v").Text, "%+v", c)
	}
}

func TestARewriteDoesNotRelyOnASnapshotThatAPowerCutCouldTakeBack(t *testing.T) {
	s := start(t, with(disktest.New(dataDir), dumpPath, redisRDB(t, "old")))
	s.write("SET v new")
	s.files.Before = failing(syscall.EIO, dataDir, "syncdir")
	require.Error(t, s.admin("SAVE"))
	s.files.Before = nil
	s.rewrite()
	assert.Equal(t, "new", afterPowerCut(s).run("GET v").Text)
}

func TestALogThatIsSwitchedOnIsPendingUntilItHasEveryWrite(t *testing.T) {
	t.Run("while the old one closes", func(t *testing.T) {
		s := start(t, disktest.New(dataDir))
		s.write("SET v 1")
		s.set("appendonly", "no")
		var pending bool
		s.files.Before = func(disktest.Step) error {
			s.set("appendonly", "yes")
			pending = s.Status().Rewrite.Scheduled
			return nil
		}
		s.RunDueJob()
		assert.True(t, pending)
	})
	t.Run("after a rewrite that failed", func(t *testing.T) {
		s := start(t, disktest.New(dataDir))
		s.files.Before = failing(syscall.EIO, "base.rdb", "write")
		s.rewrite()
		s.set("appendonly", "no")
		s.RunDueJob()
		s.set("appendonly", "yes")
		s.write("SET v 1")
		assert.True(t, s.Status().Rewrite.Scheduled)
	})
}

func TestARewriteThatFailsWithTheLogOffRefusesNoLaterWrite(t *testing.T) {
	s := start(t, disktest.New(dataDir), "--appendonly", "no")
	s.files.Before = failing(syscall.EIO, "base.rdb", "write")
	s.rewrite()
	require.Equal(t, 1, s.Status().Rewrite.Failures)
	s.write("SET v 1")
}
