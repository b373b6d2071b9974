package persist_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

func with(files *disktest.FS, path, contents string) *disktest.FS {
	files = files.AfterKill()
	files.Put(path, contents, time.Now())
	return files
}

func refusal(t *testing.T, files *disktest.FS, flags ...string) string {
	t.Helper()
	before := files.Files()
	err := newInstance(t, files, flags...).load()
	require.Error(t, err)
	require.Equal(t, before, files.Files(), "a refusal leaves the files untouched")
	return err.Error()
}

func TestATornLastRecordOrTransactionIsCutOffAtEveryByte(t *testing.T) {
	s := start(t, disktest.New(dataDir))
	s.write("SET v whole")
	tail := tailOf(s.files)
	whole := s.files.Files()[tail]
	for _, last := range []string{wire("SET v torn"), wire("MULTI", "SET v torn", "SELECT 1", "SET v torn", "EXEC")} {
		for n := 1; n < len(last); n++ {
			for _, zeros := range []int{0, len(last) - n} {
				files := with(s.files, tail, whole+last[:n]+strings.Repeat("\x00", zeros))
				assert.Contains(t, refusal(t, files.AfterKill(), "--aof-load-truncated", "no"), fmt.Sprint(tail, ": at offset ", len(whole)))

				next := start(t, files)
				require.Regexp(t, fmt.Sprintf("WARN.*torn.*file=%s offset=%d bytes=%d", tail, len(whole), n+zeros), &next.output)
				require.Equal(t, whole, files.Files()[tail])
				next.write("APPEND v +")
				require.Equal(t, "whole+", start(t, next.killed()).run("GET v").Text)
			}
		}
	}
}

// threeParts is a log in the middle of a rewrite: a base and two incremental files, each with data.
func threeParts(t *testing.T) *disktest.FS {
	t.Helper()
	s := start(t, disktest.New(dataDir))
	s.write("SET base 1")
	s.rewrite()
	s.write("SET first 2")
	s.files.Before = failing(syscall.ENOSPC, ".base.rdb", "write")
	s.rewrite()
	s.write("MULTI", "SET second 3", "SET third 4", "EXEC", "SET last 5")
	require.Len(t, s.files.Files(), 4)
	return s.killed()
}

func valuesOf(s *instance) string {
	return fmt.Sprint(s.run("MGET base first second third last").Texts())
}

// spoiled returns text with one byte changed: each of its bits, and to each byte that means something.
func spoiled(text string, at int) (texts []string) {
	replacements := []byte("\x00\n #*9")
	for bit := range 8 {
		replacements = append(replacements, text[at]^1<<bit)
	}
	for _, b := range replacements {
		if b != text[at] {
			texts = append(texts, text[:at]+string([]byte{b})+text[at+1:])
		}
	}
	return texts
}

// isArgument reports whether a byte of an incremental file belongs to a key, a value or a database's number.
func isArgument(text string, at int) bool {
	start := strings.LastIndex(text[:at], "\n") + 1
	return !strings.ContainsAny(text[start:start+1], "*$SME") && !strings.ContainsAny(text[at:at+1], "\r\n")
}

func TestAChangedByteStopsStartUpOrIsOneThatTheFormatCannotShow(t *testing.T) {
	t.Parallel()
	files := threeParts(t)
	lastRecord := len(files.Files()[tailOf(files)]) - len(wire("SET last 5"))
	outcomes := map[string]int{}
	for _, path := range slices.Sorted(maps.Keys(files.Files())) {
		text := files.Files()[path]
		for at := range len(text) {
			changes := spoiled(text, at)
			if strings.HasSuffix(path, ".rdb") && at > 0 { // its checksum needs less convincing
				changes = changes[at%len(changes):][:1]
			}
			for _, damaged := range changes {
				s := newInstance(t, with(files, path, damaged))
				before := s.files.Files()
				label := fmt.Sprintf("%s, byte %d: %q", path, at, damaged)
				switch err := s.load(); {
				case err != nil:
					outcomes["refused"]++
					require.Regexp(t, path+`(: at offset \d+: | lists a file that cannot| does not list)`, err.Error(), label)
					require.Equal(t, before, s.files.Files(), label)
				case valuesOf(s) == "[1 2 3 4 5]":
					outcomes["harmless"]++
				case strings.HasSuffix(path, ".incr.aof") && isArgument(text, at):
					outcomes["another argument"]++
				default:
					outcomes["looks torn"]++
					require.True(t, path == tailOf(files) && at >= lastRecord, label)
					require.Equal(t, "[1 2 3 4 ]", valuesOf(s), label)
					require.Contains(t, s.output.String(), "torn", label)
				}
			}
		}
	}
	t.Log(outcomes)
}

func TestAShortenedManifestOrBaseStopsStartUp(t *testing.T) {
	t.Parallel()
	files := threeParts(t)
	for _, path := range []string{manifestPath, pathOf(t, files, ".base.rdb", "")} {
		text := strings.TrimSuffix(files.Files()[path], "\n")
		for n := range len(text) - 1 {
			require.Contains(t, refusal(t, with(files, path, text[:n])), path, "%d bytes", n)
		}
	}
}

func TestOnlyTheLastIncrementMayBeTorn(t *testing.T) {
	files := threeParts(t)
	first := logDir + "/" + strings.Fields(files.Files()[manifestPath])[7]
	assert.Contains(t, refusal(t, with(files, first, wire("SET a b")+"*3")), first+": at offset 27: the file ends inside a record")

	files = disktest.New(dataDir)
	files.Put(manifestPath, "file a seq 1 type b\nfile b seq 1 type i\n", time.Now())
	files.Put(logDir+"/b", "", time.Now())
	assert.Contains(t, refusal(t, with(files, logDir+"/a", wire("SET a b")+"*3")), "/a: at offset 27")
}

func TestAMissingFileOfTheLogStopsStartUp(t *testing.T) {
	whole := threeParts(t)
	for path := range whole.Files() {
		files := whole.AfterKill()
		require.NoError(t, files.Remove(path))
		assert.Contains(t, refusal(t, files), path)
	}
}

func TestADamagedSnapshotStopsStartUpUnlessTheLogIsNewer(t *testing.T) {
	s := start(t, disktest.New(dataDir))
	s.write("SET v intact")
	s.save()
	damaged := strings.Replace(s.files.Files()[dumpPath], "intact", "broken", 1)
	assert.Regexp(t, dumpPath+`: at offset \d+: wrong checksum`, refusal(t, with(disktest.New(dataDir), dumpPath, damaged)))
	assert.Equal(t, "intact", start(t, with(s.files, dumpPath, damaged)).run("GET v").Text)
}

func TestWhatBitloomLacksIsNamedWithItsKey(t *testing.T) {
	const array = "REDIS0014\xfe\x00\x1c\x05queue\x01\x01x\xff\x00\x00\x00\x00\x00\x00\x00\x00"
	const single = dataDir + "/appendonly.aof"
	for _, c := range []struct{ path, contents, want string }{
		{dumpPath, array, `dump.rdb: at offset \d+: key "queue" in database 0: unsupported type: array`},
		{single, array, `appendonly.aof: at offset \d+: key "queue" .* array`},
		{single, wire("SET a b", "ARSET queue x"), `at offset 27: \["ARSET" "queue"\]: Bitloom lacks this command`},
		{single, wire("MULTI", "TS.ADD board 1 2", "EXEC"), `at offset 15: \["TS.ADD" "board"\]: Bitloom lacks`},
		{single, wire("MULTI", "SET a b", "INCRBY n x", "EXEC"), `\["INCRBY" "n"\]: ERR value is not an integer`},
		{single, wire("SELECT 9", "SET a b"), `at offset 0: \["SELECT" "9"\]: ERR DB index is out of range`},
	} {
		assert.Regexp(t, c.want, refusal(t, with(disktest.New(dataDir), c.path, c.contents)))
	}
}

// Redis does not log a BITFIELD that fails, although it creates its key.
func TestACommandThatFailsInRedisTooIsPassedOver(t *testing.T) {
	log := wire("RENAME k k2", "SET a b", "MULTI", "INCR a", "SET c d", "EXEC", "SET e f")
	s := start(t, with(disktest.New(dataDir), dataDir+"/appendonly.aof", log))
	assert.Equal(t, []string{"b", "d", "f"}, s.run("MGET a c e").Texts())
	assert.EqualValues(t, 2, s.Skipped())
}
