package persist_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// skipToOurTime moves the clock of a synctest bubble on to years in which Redis exists.
func skipToOurTime() { time.Sleep(30 * 365 * 24 * time.Hour) }

// redisRDB is a file as Redis would write it now, with the key v unless value is empty.
func redisRDB(t *testing.T, value string) string {
	t.Helper()
	var file bytes.Buffer
	w := rdb.NewWriter(&file, codec.Format{Version: 9}, map[string]string{"ctime": strconv.FormatInt(time.Now().Unix(), 10)})
	if value != "" {
		w.SelectDB(0, 1, 0)
		require.NoError(t, w.Write([]byte("v"), keyspace.Item{Bytes: []byte(value)}))
	}
	require.NoError(t, w.Close())
	return file.String()
}

// redisRewrite replaces any log as Redis does.
func redisRewrite(t *testing.T, files *disktest.FS, value string) {
	t.Helper()
	seq := 1
	names, _ := files.List(logDir)
	for _, name := range names {
		seq += 10
		require.NoError(t, files.Remove(logDir+"/"+name))
	}
	base, incr := fmt.Sprintf("appendonly.aof.%d.base.rdb", seq), fmt.Sprintf("appendonly.aof.%d.incr.aof", seq)
	files.Put(logDir+"/"+base, redisRDB(t, value), time.Now())
	files.Put(logDir+"/"+incr, "", time.Now())
	files.Put(manifestPath, fmt.Sprintf("file %s seq %d type b\nfile %s seq %[2]d type i\n", base, seq, incr), time.Now())
}

func tailOf(files *disktest.FS) string {
	words := strings.Fields(files.Files()[manifestPath])
	return logDir + "/" + words[len(words)-5]
}

// A visit is one life of a server, in which it changes v and makes that last.
type visit struct {
	redis                 bool
	logs, rewrites, saves bool
}

var visits = []visit{
	{logs: true}, {logs: true, saves: true}, {saves: true},
	{redis: true, logs: true}, {redis: true, logs: true, saves: true}, {redis: true, saves: true},
	{redis: true, logs: true, rewrites: true},
}

// pay returns the files that it leaves, or nil if Bitloom refuses to start.
func (v visit) pay(t *testing.T, files *disktest.FS, value string) *disktest.FS {
	t.Helper()
	time.Sleep(time.Hour)
	if files = files.AfterKill(); v.redis {
		v.payAsRedis(t, files, value)
		return files
	}
	s := newInstance(t, files, "--appendonly", map[bool]string{true: "yes", false: "no"}[v.logs])
	if s.load() != nil {
		return nil
	}
	time.Sleep(time.Minute)
	if s.write("SET v " + value); v.saves {
		require.NoError(t, s.Finish(persist.MustSave))
	}
	return s.killed()
}

func (v visit) payAsRedis(t *testing.T, files *disktest.FS, value string) {
	t.Helper()
	if v.logs && files.Files()[manifestPath] == "" {
		redisRewrite(t, files, "")
	}
	switch time.Sleep(time.Minute); {
	case v.rewrites:
		redisRewrite(t, files, value)
	case v.logs:
		files.Put(tailOf(files), files.Files()[tailOf(files)]+wire("SELECT 0", "SET v "+value), time.Now())
	}
	if v.saves {
		files.Put(dumpPath, redisRDB(t, value), time.Now())
	}
}

// moves are the ways in which files get to where Bitloom starts. Each gives a file's new time.
var moves = map[string]func(path string, was time.Time) time.Time{
	"in place":          func(_ string, was time.Time) time.Time { return was },
	"dated 1970":        func(string, time.Time) time.Time { return time.Unix(0, 0) },
	"copied at once":    func(path string, _ time.Time) time.Time { return copiedAfter(0, path != dumpPath) },
	"copied, log last":  func(path string, _ time.Time) time.Time { return copiedAfter(time.Hour, path != dumpPath) },
	"copied, log first": func(path string, _ time.Time) time.Time { return copiedAfter(time.Hour, path == dumpPath) },
	"only the log copied": func(path string, was time.Time) time.Time {
		return pick(path == dumpPath, was, time.Now().Add(time.Hour))
	},
}

func copiedAfter(delay time.Duration, last bool) time.Time {
	return time.Now().Add(delay + pick(last, time.Millisecond, 0))
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func moved(t *testing.T, files *disktest.FS, how string) *disktest.FS {
	t.Helper()
	to := disktest.New(dataDir)
	for path, contents := range files.Files() {
		info, err := files.Stat(path)
		require.NoError(t, err)
		to.Put(path, contents, moves[how](path, info.ModTime()))
	}
	return to
}

func TestWhateverWroteTheFilesTheNewestDataIsLoadedOrStartUpSaysWhatToDo(t *testing.T) {
	t.Parallel()
	settings := [][]string{{"--appendonly", "yes"}, {"--appendonly", "no"}, {}, {"--save", ""}}
	synctest.Test(t, func(t *testing.T) {
		skipToOurTime()
		var starts, refusals int
		check := func(files *disktest.FS, history []visit, how string, flags []string) {
			label, newest := fmt.Sprintf("%+v, %s, %q", history, how, flags), strconv.Itoa(len(history))
			s := newInstance(t, moved(t, files, how), flags...)
			starts++
			if err := s.load(); err != nil {
				refusals++
				require.ErrorContains(t, err, "move the one that you do not want", label)
				require.Equal(t, files.Files(), s.files.Files(), label)
				require.True(t, mayRefuse(history, how), label)
				return
			}
			require.Equal(t, newest, s.run("GET v").Text, label)
			if s.Status().LogOn {
				s.write("SET v later")
				newest = "later"
			}
			require.Equal(t, newest, start(t, s.killed(), "--appendonly", "no").run("GET v").Text, "%s, and again", label)
		}
		var extend func(*disktest.FS, []visit)
		extend = func(files *disktest.FS, history []visit) {
			for _, v := range visits {
				history := append(slices.Clip(history), v)
				files := v.pay(t, files, strconv.Itoa(len(history)))
				if files == nil {
					return
				}
				for i, how := range slices.Sorted(maps.Keys(moves)) {
					for j, flags := range settings {
						if len(history) < 3 || (i+j+starts)%len(settings) == 0 {
							check(files, history, how, flags)
						}
					}
				}
				if len(history) < 3 {
					extend(files, history)
				}
			}
		}
		extend(disktest.New(dataDir), nil)
		require.Positive(t, refusals)
		t.Log(starts, "starts,", refusals, "refused")
	})
}

// mayRefuse is true only after Redis has left a snapshot and a log that differ, and then only
// if their times were lost or the log is one that Bitloom began.
func mayRefuse(history []visit, how string) bool {
	last := history[len(history)-1]
	return last.redis && (!last.logs || !last.saves) &&
		(how != "in place" || last.logs && slices.ContainsFunc(history, func(v visit) bool { return !v.redis && v.logs }))
}

func TestASnapshotIsNotHiddenByALogThatWasNeverWrittenTo(t *testing.T) {
	for name, makeLog := range map[string]func(*testing.T) *disktest.FS{
		"Bitloom's": func(t *testing.T) *disktest.FS { t.Helper(); return start(t, disktest.New(dataDir)).killed() },
		"Redis's": func(t *testing.T) *disktest.FS {
			t.Helper()
			files := disktest.New(dataDir)
			redisRewrite(t, files, "")
			return files
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			skipToOurTime()
			snapshot, saved := redisRDB(t, "kept"), time.Now()
			time.Sleep(time.Hour)
			files := makeLog(t)
			files.Put(dumpPath, snapshot, saved)
			assert.Equal(t, "kept", start(t, files).run("GET v").Text, name)
		})
	}
}

func TestALogThatWasEmptiedAndRewrittenIsNewerThanItsSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		skipToOurTime()
		files := visit{redis: true, logs: true, saves: true}.pay(t, disktest.New(dataDir), "deleted")
		time.Sleep(time.Hour)
		redisRewrite(t, files, "")
		assert.Equal(t, "0", start(t, files).run("DBSIZE").Text)
	})
}

func TestALogThatANewerSnapshotKnowsNothingOfIsKeptAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		skipToOurTime()
		files := visit{logs: true}.pay(t, disktest.New(dataDir), "old")
		old := files.Files()[tailOf(files)]
		files = visit{redis: true, saves: true}.pay(t, files, "new")
		assert.Equal(t, "new", start(t, files).run("GET v").Text)
		assert.Equal(t, old, files.Files()[pathOf(t, files, ".incr.aof", "-superseded-")])
	})
}

func TestTheSingleFileOfRedis6IsPutAsideOnceItIsOutOfDate(t *testing.T) {
	files := disktest.New(dataDir)
	files.Put(dataDir+"/appendonly.aof", wire("SET v old"), time.Now())
	start(t, files).write("APPEND v er")
	assert.NotContains(t, files.Files(), dataDir+"/appendonly.aof")
	assert.Equal(t, wire("SET v old"), files.Files()[pathOf(t, files, "", "appendonly.aof-superseded-")])
	assert.Equal(t, "older", start(t, files.AfterKill()).run("GET v").Text)
}

func TestASnapshotSavedWithTheLogOffOutranksALogThatAPowerCutShortened(t *testing.T) {
	s := start(t, disktest.New(dataDir))
	s.write("SET v old")
	s = start(t, s.killed(), "--appendonly", "no")
	s.write("SET v new")
	s.save()
	assert.Equal(t, "new", start(t, s.files.AfterPowerCut(disktest.Everything)).run("GET v").Text)
}

func TestTheDirectoryIsLockedOnlyByServersThatUseIt(t *testing.T) {
	files := disktest.New(dataDir)
	start(t, files, "--save", "")
	first := start(t, files)
	require.ErrorIs(t, newInstance(t, files).load(), disk.ErrLocked)
	require.ErrorIs(t, newInstance(t, files, "--save", "").load(), disk.ErrLocked)
	first.Close()
	start(t, files)
}

func TestDataOverMaxMemoryIsLoadedWhole(t *testing.T) {
	s := start(t, disktest.New(dataDir))
	large := strings.Repeat("x", 1<<20)
	s.write("SET a " + large)
	s.rewrite()
	s.write("MULTI", "SET b "+large, "BF.RESERVE c 0.001 1000000", "EXEC", "APPEND b "+large)
	s = newInstance(t, s.killed())
	s.Store.SetEviction(1<<20, s.Settings.Get().MaxMemoryPolicy, 5, 10, 1)
	require.NoError(t, s.load())
	assert.Equal(t, "3", s.run("DBSIZE").Text)
}

func TestALongLoadLogsItsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := with(disktest.New(dataDir), dataDir+"/appendonly.aof", strings.Repeat(wire("INCR n"), 50_000))
		files.Before = func(disktest.Step) error {
			time.Sleep(time.Second)
			return nil
		}
		assert.Regexp(t, `msg=Loading file=/data/appendonly.aof percent=[2-8]\d\n`, &start(t, files).output)
	})
}

func TestAModulesDataOutsideOfKeysIsSkippedWithALogLine(t *testing.T) {
	const moduleData = "\xf7\x81\x00\x10\x83\x10\x51\x87\x20\x01" + "\x02\x02\x00" // of the type ABCDEFGHI
	file := "REDIS0009" + moduleData + "\x00\x01v\x011" + "\xff" + strings.Repeat("\x00", 8)
	for _, path := range []string{dumpPath, dataDir + "/appendonly.aof"} {
		s := start(t, with(disktest.New(dataDir), path, file))
		assert.Equal(t, "1", s.run("GET v").Text)
		assert.Regexp(t, "WARN.*module.*ABCDEFGHI", s.output.String(), path)
	}
}
