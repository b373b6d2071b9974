package persist_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var coldFlags = []string{"--cold-after", "1h", "--cold-min-size", "0", "--appendfsync", "always"}

// sampleDay has a list, a packed, an absent, a full and a dense chunk, and a short one at its end.
// The kept files hold it, so it must not change.
func sampleDay() []byte {
	const chunk = 8192
	day := make([]byte, 5*chunk+100)
	for i := range chunk {
		if i%100 == 0 {
			day[i] = 0x80 >> (i % 7)
		}
		if i%5 == 0 {
			day[chunk+i] = byte(1 + i%251)
		}
		day[3*chunk+i], day[4*chunk+i] = 0xff, byte(i*i>>3)
	}
	day[len(day)-1] = 1
	return day
}

func (s *instance) setBytes(key string, value []byte) {
	s.t.Helper()
	s.session.Run([][][]byte{{[]byte("SET"), []byte(key), value}})
	require.Equal(s.t, "+OK\r\n", string(s.session.Reply.Take()))
	require.NoError(s.t, s.Flush(true))
}

func (s *instance) moveTiers() { s.MoveTiers(context.Background()) }

// age lets every bitmap come due, and moves them.
func (s *instance) age() {
	time.Sleep(time.Hour)
	s.moveTiers()
}

// settle does the background work until the files are as they should be.
func (s *instance) settle() {
	for range 3 {
		s.moveTiers()
		s.tick()
		s.tick()
	}
}

func (s *instance) tier(key string) string { return s.run("OBJECT TIER " + key).Text }

func coldFiles(files *disktest.FS) (paths []string) {
	for path := range files.Files() {
		if strings.Contains(path, "/coldbitmaps/") {
			paths = append(paths, path)
		}
	}
	return paths
}

// withColdDay runs a test on a server whose key "day" is cold.
func withColdDay(t *testing.T, test func(t *testing.T, s *instance)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := start(t, disktest.New(dataDir), coldFlags...)
		s.setBytes("day", sampleDay())
		s.age()
		require.Equal(t, "cold", s.tier("day"))
		test(t, s)
	})
}

// readers are commands that need the first chunk of "day", or its last.
var readers = []string{
	"GET day", "MGET other day", "GETRANGE day 0 9", "SUBSTR day 0 9", "DIGEST day", "DUMP day", "LCS day other LEN", "GETEX day",
	"GETBIT day 1", "BITCOUNT day 0 9", "BITPOS day 1", "BITFIELD_RO day GET u8 0", "BITRANGEINTARRAY day 0 -1 LIMIT 3",
	"BM.MEXISTS day 1 2", "BM.STREAK day 0", "BM.COUNT 1 day", "BM.RETENTION day day", "BM.SERIES 2 other day WINDOW 2", "BM.EXPORT day", "PFCOUNT day",
	"SETBIT day 1 1", "BITFIELD day SET u8 0 1", "SETRANGE day 1 x", "APPEND day x", "BM.ADD day 1", "BM.REM day 0", "PFADD day x", "PFMERGE other day",
	"BITOP NOT other day", "BM.STORE other 1 day", "GETSET day x", "SET day x GET", "GETDEL day", "SET day x IFDNE 0000000000000000",
	"DELEX day IFDNE 0000000000000000",
}

// A laterSink keeps streams for after the command, as a connection does.
type laterSink []resp.Stream

func (*laterSink) Stage([]byte)                {}
func (*laterSink) Broken() bool                { return false }
func (l *laterSink) StageStream(s resp.Stream) { *l = append(*l, s) }

func (l *laterSink) send(t *testing.T) {
	t.Helper()
	for _, s := range *l {
		_, err := s.WriteTo(io.Discard)
		require.NoError(t, err)
		s.Release()
	}
}

func TestNoShardIsHeldWhileACommandFirstReadsTheDisk(t *testing.T) {
	for _, line := range readers {
		for _, script := range [][]string{{line}, {"MULTI", line, "EXEC"}} {
			withColdDay(t, func(t *testing.T, s *instance) {
				t.Helper()
				var free []bool
				s.files.Before = func(step disktest.Step) error {
					if l := s.Store.NewLocker(); step.Op == "open" {
						free = append(free, l.TryLockAll(s.Store.AllShards()))
						l.Unlock()
					}
					return nil
				}
				s.run(script[:len(script)-1]...)
				var out laterSink
				s.session.Reply.Sink = &out
				s.session.Run([][][]byte{bytes.Fields([]byte(script[len(script)-1]))})
				out.send(t)
				require.NotEmpty(t, free, script)
				assert.True(t, free[0], script)
			})
		}
	}
}

func TestAMissingOrDamagedFileIsAnErrorThatChangesNothing(t *testing.T) {
	for name, damage := range map[string]func(files *disktest.FS, path, contents string){
		"missing":   func(files *disktest.FS, path, _ string) { require.NoError(t, files.Remove(path)) },
		"truncated": func(files *disktest.FS, path, contents string) { files.Put(path, contents[:70], time.Now()) },
		"zeroed": func(files *disktest.FS, path, contents string) {
			files.Put(path, string(make([]byte, len(contents))), time.Now())
		},
	} {
		withColdDay(t, func(t *testing.T, s *instance) {
			t.Helper()
			s.write("ID.ASSIGN ids a")
			path := coldFiles(s.files)[0]
			contents, want := s.files.Files()[path], `^IOERR cannot read key "day": cold file `+strings.TrimPrefix(path, dataDir+"/")
			damage(s.files, path, contents)
			for _, line := range append(readers, "ID.MARK ids day a b") {
				assert.Regexp(t, want, s.run(line).Text, "%s, %s", line, name)
				assert.Regexp(t, want, s.run("MULTI", line, "EXEC").Texts()[0], "%s, %s", line, name)
			}
			s.write("RPUSH names day")
			assert.Regexp(t, want, s.run("SORT names BY nosort GET *").Texts()[0], name)
			assert.Regexp(t, want, s.run("SORT names BY * ALPHA STORE sorted").Text, name)
			s.write("DEL names")
			var copied persist.Copy
			s.Store.WithAllShards(func(tx *keyspace.Tx) { copied = s.Copy(tx) })
			require.ErrorContains(t, copied.Encode(io.Discard, codec.Format{Version: 9}, nil), `key "day": cold file`)
			copied.Close()

			s.settle()
			s = start(t, s.killed(), coldFlags...)
			s.files.Put(path, contents, time.Now())
			assert.Equal(t, string(sampleDay()), s.run("GET day").Text)
			assert.Equal(t, []string{"2", "1"}, []string{s.run("DBSIZE").Text, s.run("ID.CARD ids").Text})
		})
	}
}

func TestAMissingFileShowsInTheStatusAndItsKeyCanBeReplaced(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		require.NoError(t, s.files.Remove(coldFiles(s.files)[0]))
		s.moveTiers()
		require.ErrorContains(t, s.Status().Tiers.Trouble, `of key "day" is missing`)
		s.write("COPY day copy", "SET day x", "BITOP NOT copy day")
		s.moveTiers()
		assert.NoError(t, s.Status().Tiers.Trouble)
	})
}

func TestADamagedFileShowsInTheStatusUntilItIsRepaired(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		path := coldFiles(s.files)[0]
		contents := s.files.Files()[path]
		s.files.Put(path, contents[:len(contents)-1]+"?", time.Now())
		require.Error(t, s.run("GET day").Err())
		s.write("SETBIT day 1 1")
		s.age()
		require.ErrorContains(t, s.Status().Tiers.Trouble, "wrong checksum")
		assert.Contains(t, s.output.String(), `cannot read key \"day\": cold file coldbitmaps/`)

		s.files.Put(path, contents, time.Now())
		s.moveTiers()
		require.NoError(t, s.Status().Tiers.Trouble)
		s.moveTiers()
		s.settle()
		assert.NotContains(t, coldFiles(s.files), path, "the late write has gone cold too")
	})
}

func TestAMissingFileIsNamedWhenStartUpMustCompareTheSnapshotWithTheLog(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		s.settle()
		other := start(t, disktest.New(dataDir))
		other.save()
		time.Sleep(time.Minute)
		s.write("SET later 1")
		files := s.killed()
		files.Put(dumpPath, other.files.Files()[dumpPath], time.Now())
		require.NoError(t, files.Remove(coldFiles(files)[0]))
		assert.ErrorContains(t, newInstance(t, files, coldFlags...).load(), `cannot read key "day": cold file`)
	})
}

func TestAFileThatFailsInTheMiddleOfABITOPLeavesAnErrorAndNoWrongValue(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		s.write("SETBIT long 9000000 1")
		opens := 0
		s.files.Before = func(step disktest.Step) error {
			if step.Op == "open" && strings.Contains(step.Path, "/coldbitmaps/") {
				if opens++; opens > 1 {
					return syscall.EIO
				}
			}
			return nil
		}
		s.write("BITOP OR result day long", "RENAME result renamed")
		s.files.Before = nil
		s.moveTiers()
		assert.Contains(t, s.run("BITCOUNT renamed").Text, "cold file coldbitmaps/")
		assert.Contains(t, s.run("RPUSH names renamed", "SORT names BY nosort GET *").Texts()[0], "IOERR")
		require.ErrorContains(t, s.admin("SAVE"), `key "renamed"`)
		assert.Equal(t, "1", start(t, s.killed(), coldFlags...).run("GETBIT renamed 9000000").Text)
		s.set("stop-writes-on-bgsave-error", "no")
		s.write("DEL renamed")
		s.save()
	})
}

func TestCountsSnapshotsRewritesAndRestartsTouchNoColdFile(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		count, refuse := s.run("BITCOUNT day").Text, failing(errInjected, "/coldbitmaps/", "open", "append", "write")
		s.write("SETBIT day 7 1")
		s.files.Before = refuse
		s.write("COPY day copy", "RENAME copy renamed", "EXPIRE day 100000", "SETBIT day 7 0")
		s.save()
		s.rewrite()
		assert.Less(t, len(s.files.Files()[dumpPath]), 2000)
		for _, loaded := range []string{"log", "snapshot"} {
			files := s.killed()
			if files.Before = refuse; loaded == "snapshot" {
				files = disktest.New(dataDir)
				files.Put(dumpPath, s.files.Files()[dumpPath], time.Now())
			}
			next := start(t, files, coldFlags...)
			assert.Equal(t, []string{count, count, "cold"}, []string{next.run("BITCOUNT day").Text, next.run("BITCOUNT day 0 -1").Text, next.tier("renamed")})
		}
	})
}

func TestAFileThatNamesThousandsOfColdFilesIsStillKnownAsTheNewer(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		for i := range 2000 {
			s.run(fmt.Sprintf("SETBIT %d 300000 1", i))
		}
		s.age()
		s.rewrite()
		s.save()
		s.write("SET later 1")
		next := start(t, s.killed(), coldFlags...)
		next.moveTiers()
		assert.Equal(t, "1", next.run("GET later").Text)
		assert.NotContains(t, next.output.String(), "Comparing")
		assert.Len(t, coldFiles(next.files), 2001)
	})
}

func TestABitmapGoesColdByTheTimeOfItsLastWriteEvenAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t, disktest.New(dataDir), coldFlags...)
		s.setBytes("old", sampleDay())
		s.setBytes("busy", sampleDay())
		time.Sleep(40 * time.Minute)
		s.write("SETBIT busy 1 1", "GETBIT old 1")
		s.moveTiers()
		assert.Equal(t, []string{"warm", "hot"}, []string{s.tier("old"), s.tier("busy")})
		s.rewrite()
		time.Sleep(21 * time.Minute)
		s = start(t, s.killed(), coldFlags...)
		s.moveTiers()
		s.moveTiers()
		assert.Equal(t, []string{"cold", "warm"}, []string{s.tier("old"), s.tier("busy")})
		assert.Equal(t, [keyspace.Tiers]int{0, 1, 1}, s.Status().Tiers.Bitmaps)
	})
}

func TestAFullDiskKeepsTheBitmapInMemory(t *testing.T) {
	for _, op := range []string{"append", "write", "sync", "syncdir"} {
		synctest.Test(t, func(t *testing.T) {
			s := start(t, disktest.New(dataDir), coldFlags...)
			s.setBytes("day", sampleDay())
			s.files.Before = failing(syscall.ENOSPC, "/cold", op)
			s.age()
			require.ErrorIs(t, s.Status().Tiers.Trouble, syscall.ENOSPC, op)
			assert.Equal(t, "warm", s.tier("day"))
			assert.Empty(t, coldFiles(s.files))
			s.Store.Budget.SetMaxMemory(1)
			assert.Contains(t, s.run("SET a b").Text, "OOM")

			s.files.Before = nil
			s.age()
			require.NoError(t, s.Status().Tiers.Trouble)
			assert.Equal(t, []string{"cold", string(sampleDay())}, []string{s.tier("day"), s.run("GET day").Text})
		})
	}
}

func TestALogReplaysOnADiskThatTheFilesOfItsBitmapsHaveFilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const days, length = 40, 200_000
		s, day := start(t, disktest.New(dataDir), coldFlags...), bytes.Repeat([]byte{0x55}, length)
		for i := range days {
			s.setBytes(fmt.Sprint(i), day)
			if s.age(); i == 0 {
				s.rewrite()
			}
		}
		withRoomFor := func(files int) *instance {
			next := newInstance(t, s.killed(), coldFlags...)
			next.Store.Budget.Add(next.Store.Budget.Room(memory.Replay) - days*length/2)
			next.files.Before = func(step disktest.Step) error {
				if len(coldFiles(next.files)) > files {
					return failing(syscall.ENOSPC, "/cold", "write")(step)
				}
				return nil
			}
			return next
		}
		require.ErrorIs(t, withRoomFor(2).load(), syscall.ENOSPC)
		next := withRoomFor(days)
		require.NoError(t, next.load())
		for i := range days {
			assert.Equal(t, s.run("DIGEST 0").Text, next.run(fmt.Sprint("DIGEST ", i)).Text, i)
		}
	})
}

func TestAFileGoesOnlyWhenNoKeyCopyOrSavedFileNeedsIt(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		s.write("COPY day copy", "DEL day")
		s.settle()
		var copied persist.Copy
		s.Store.WithAllShards(func(tx *keyspace.Tx) { copied = s.Copy(tx) })
		s.set("save", "")
		s.write("FLUSHALL")
		s.settle()
		assert.Len(t, coldFiles(s.files), 1, "the snapshot names it")
		s.set("save", "3600 1000")
		s.settle()
		require.NoError(t, copied.Encode(io.Discard, codec.Format{Version: 9}, nil), "a replica's copy reads it")
		copied.Close()
		s.settle()
		assert.Empty(t, coldFiles(s.files))
	})
}

func TestOtherSnapshotsAndLogsInTheDirectoryKeepTheirFiles(t *testing.T) {
	for _, copyPath := range []string{dataDir + "/monday.rdb", logDir + "-superseded-20270101-120000/appendonly.aof.2.base.rdb"} {
		withColdDay(t, func(t *testing.T, s *instance) {
			t.Helper()
			s.save()
			for _, path := range []string{copyPath, disk.TempPath(dumpPath)} {
				s.files.Put(path, s.files.Files()[dumpPath], time.Now())
			}
			s.files.Put(dataDir+"/other.rdb", "not a snapshot", time.Now())
			s.write("DEL day")
			s.settle()
			require.Len(t, coldFiles(s.files), 1, copyPath)
			require.NoError(t, s.files.Remove(copyPath))
			s.settle()
			assert.Empty(t, coldFiles(s.files))
		})
	}
}

func TestTurningTheTierOffBringsTheDataBackOrSaysWhyNot(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		s.settle()
		cramped := newInstance(t, s.killed())
		cramped.Store.Budget.Add(cramped.Store.Budget.Room(memory.Replay) - 100_000)
		require.ErrorContains(t, cramped.load(), "set cold-after to leave them on disk")
		evicting := newInstance(t, s.killed())
		evicting.Store.SetEviction(20_000, "allkeys-lru", 5, 10, 1)
		require.ErrorContains(t, evicting.load(), "set cold-after to leave them on disk")
		restarted := start(t, s.killed())

		for _, s := range []*instance{s, start(t, s.killed(), coldFlags...)} {
			s.Store.Budget.SetMaxMemory(20_000)
			_, err := s.Settings.Set("cold-after", "0")
			require.ErrorContains(t, err, "do not fit in memory")
		}
		s.Store.Budget.SetMaxMemory(0)
		s.set("cold-after", "0")
		for _, s := range []*instance{s, restarted} {
			s.settle()
			assert.Empty(t, coldFiles(s.files))
			assert.False(t, s.Status().Compact)
			assert.Equal(t, string(sampleDay()), start(t, s.killed()).run("GET day").Text)
		}
	})
}

func TestColdFilesWhoseSnapshotAndLogAreGoneAreSetAside(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		files, path := disktest.New(dataDir), coldFiles(s.files)[0]
		files.Put(path, s.files.Files()[path], time.Now())
		start(t, files, coldFlags...).settle()
		assert.Contains(t, pathOf(t, files, ".bits", ""), "/coldbitmaps-superseded-")
	})
}

func TestAPrimaryCannotNameAColdFile(t *testing.T) {
	withColdDay(t, func(t *testing.T, s *instance) {
		t.Helper()
		s.save()
		staged, _, err := s.Stage(strings.NewReader(s.files.Files()[dumpPath]), func(string, string) {})
		persist.Discard(staged)
		assert.ErrorContains(t, err, "cold bitmap outside the directory of its server")
	})
}

func TestTheLeastRecentlyWrittenGoColdBeforeAnythingIsRefusedOrEvicted(t *testing.T) {
	for _, policy := range []string{"noeviction", "allkeys-random"} {
		for _, inTransaction := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				const days, length = 12, 200_000
				s, day := start(t, disktest.New(dataDir), coldFlags...), bytes.Repeat([]byte{0x55}, length)
				s.Store.SetEviction(5*length, policy, 5, 10, 1)
				for i := range days {
					time.Sleep(time.Second)
					if line := fmt.Sprintf("SET %d %s", i, day); inTransaction {
						s.write("MULTI", line, "EXEC")
					} else {
						s.write(line)
					}
					s.write("SETBIT 0 0 1")
				}
				assert.Equal(t, fmt.Sprint(days), s.run("DBSIZE").Text)
				assert.Equal(t, []string{"hot", "cold", "hot"}, []string{s.tier("0"), s.tier("1"), s.tier(fmt.Sprint(days - 1))})
				assert.LessOrEqual(t, s.Store.Budget.Data(), int64(5*length))
			})
		}
	}
}

func TestAWriteWhoseRoomOthersHaveTakenMovesMoreBitmaps(t *testing.T) {
	s := start(t, disktest.New(dataDir), "--cold-after", "1h", "--appendonly", "no")
	budget := s.Store.Budget
	s.setBytes("day", bytes.Repeat([]byte{0x55}, int(budget.Machine()/16)))
	s.session.SetHost(crowdedHost{s, sync.OnceFunc(func() { budget.Add(budget.Room(memory.Loan) + 1) })}, nil)
	s.write("SET a b")
	assert.Equal(t, "cold", s.tier("day"))
}

// A crowdedHost takes memory after a command has made room, and before it runs.
type crowdedHost struct {
	*instance
	take func()
}

func (h crowdedHost) Conditions() dispatch.Conditions {
	h.take()
	return h.instance.Conditions()
}

func TestAServerThatEvictsDoesNotKeepMovingTheBitmapThatIsBeingWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length, limit = 200_000, 2_000_000
		s, random := start(t, disktest.New(dataDir), coldFlags...), seeded.Rand(t)
		s.Store.SetEviction(limit, "volatile-lru", 5, 10, 1)
		s.setBytes("today", bytes.Repeat([]byte{0x55}, length))
		fill := func(count int, options string) {
			for range count {
				s.write(fmt.Sprintf("SET %d %010000d%s", random.Int(), 0, options), fmt.Sprintf("SETBIT today %d 1", random.IntN(8*length)))
			}
		}
		fill(400, " EX 1000")
		assert.Len(t, coldFiles(s.files), 1)
		fill(185, "") // with nothing left to evict, these fit only if it moves again
		assert.Greater(t, len(coldFiles(s.files)), 1)
	})
}

// A mover takes bitmaps through every tier, and knows which contents a crash may leave.
type mover struct {
	*instance
	random *rand.Rand
	states []string // the last two
}

func daysOf(s *instance) string {
	return fmt.Sprint(s.run("DIGEST a").Text, s.run("DIGEST b").Text, s.run("DIGEST c").Text)
}

func (m *mover) change(line string) {
	before := m.files.Before
	m.files.Before = nil
	require.NoError(m.t, m.run(line).Err())
	m.states = []string{m.states[len(m.states)-1], daysOf(m.instance)}
	m.files.Before = before
	require.NoError(m.t, m.Flush(true))
	m.states = m.states[1:]
}

func TestACrashAtAnyStepOfMovingBitmapsLosesNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m := &mover{instance: start(t, disktest.New(dataDir), coldFlags...), random: seeded.Rand(t)}
		m.setBytes("a", sampleDay())
		m.states = []string{daysOf(m.instance)}
		losses, steps := disktest.Losses(m.random), 0
		m.files.Before = func(step disktest.Step) error {
			if step.Changes() {
				if steps++; testing.Short() && steps%8 != 0 {
					return nil
				}
				for _, files := range []*disktest.FS{m.killed(), m.files.AfterPowerCut(disktest.Everything), m.files.AfterPowerCut(losses[steps%len(losses)])} {
					next := start(t, files, coldFlags...)
					next.moveTiers()
					require.Contains(t, m.states, daysOf(next), "before %v", step)
				}
			}
			return nil
		}
		lateWrite := func() { m.change(fmt.Sprintf("SETBIT a %d 1", m.random.IntN(8*len(sampleDay())))) }
		for _, action := range []func(){
			m.age, lateWrite, m.settle, func() { m.change("COPY a b") }, lateWrite, m.age, func() { m.change("BITOP NOT c b") },
			m.age, m.save, func() { m.change("DEL b") }, m.settle, lateWrite, func() { m.set("cold-after", "0") }, m.settle,
		} {
			action()
		}
		assert.Empty(t, coldFiles(m.files))
		assert.Greater(t, steps, 100)
	})
}

func TestColdFilesOfVersionOneOpen(t *testing.T) {
	files, kept := disktest.New(dataDir), os.DirFS("testdata/cold-v1")
	require.NoError(t, fs.WalkDir(kept, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(kept, name)
		files.Put(dataDir+"/"+name, string(contents), time.Now())
		return err
	}))
	want := sampleDay()
	want[2*8192] = 0x80 // a late write, which the snapshot itself holds
	s := start(t, files, coldFlags...)
	assert.Equal(t, []string{"cold", string(want)}, []string{s.tier("day"), s.run("GET day").Text})
	assert.True(t, strings.HasPrefix(files.Files()[coldFiles(files)[0]], "Bitloom cold bitmap, version 1\n"))
}
