package segments

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

var table = command.NewTable(Family, bitmaps.Family, strs.Family, sets.Family, keys.Family, hyperloglog.Family, dispatch.Transactions)

func newSession(log *journal.Journal) *dispatch.Session {
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30), Journal: log})
	return dispatch.NewSession(table, store, config.NewLive(config.Default()))
}

// run returns the replies to commands between semicolons, with spaces for line ends.
func run(s *dispatch.Session, format string, args ...any) string {
	var commands [][][]byte
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), ";") {
		commands = append(commands, bytes.Fields([]byte(line)))
	}
	s.Run(commands)
	return strings.TrimSpace(strings.ReplaceAll(string(s.Reply.Take()), "\r\n", " "))
}

// replay returns a new session that has run what writes sends to log.
func replay(t *testing.T, writes *journal.Journal, log *bytes.Buffer) *dispatch.Session {
	t.Helper()
	require.NoError(t, writes.Flush())
	replica := newSession(nil)
	for rest := log.Bytes(); len(rest) > 0; {
		var args [][]byte
		_, args, _, rest, _ = redcon.ReadNextCommand(rest, nil)
		if !command.IsWord(args[0], "SELECT") {
			replica.Run([][][]byte{args})
		}
	}
	replica.Reply.Take()
	return replica
}

func TestRepliesAndErrors(t *testing.T) {
	const wrongType = "-" + string(command.ErrWrongType)
	for script, want := range map[string]string{
		"BM.COUNT or a b none; BM.COUNT 1-2 a b; BM.COUNT 1 none":                                                 ":4 :1 :0",
		"BM.STORE a 1&2 a b; STRLEN a; BITCOUNT a":                                                                ":2 :13 :2",
		"BM.STORE d 1-1 a; STRLEN d; BM.STORE d OR none; EXISTS d":                                                ":0 :1 :0 :0",
		"BM.RETENTION a b none a; BM.RETENTION none a":                                                            "*4 :3 :2 :0 :3 *2 :0 :0",
		"BM.FREQUENCY a b none":                                                                                   "*3 :2 :2 :0",
		"BM.ADD a 3 4 4; BM.REM a 1 1 999; STRLEN a":                                                              ":1 :1 :1",
		"BM.REM none 1; EXISTS none; BM.MEXISTS a 1 0 999":                                                        ":0 :0 *3 :1 :0 :0",
		"BM.STREAK a 3; BM.STREAK a 4; BM.STREAK none 0":                                                          ":3 :0 :0",
		"BM.ADD c 0 1; BM.STREAK c 1 a 3; BM.STREAK c 1 c 0 b 3 a 3; BM.STREAK a 3 c 1; BM.STREAK c 1 none 5 a 3": ":2 :5 :5 :3 :2",
		"BM.STREAK a 0 set 1; BM.STREAK a 0 b 4294967296":                                                         wrongType + ": 'set' is not a bitmap -" + string(errOffset),
		"BM.STREAK a 3 b": "-ERR wrong number of arguments for 'bm.streak' command",
		"BM.ADD c 4294967295; BITOP NOT c c; BM.STREAK c 4294967294":          ":1 :536870912 :4294967295",
		"BM.ADD a 7 4294967296; BM.REM a 1 x; BITCOUNT a":                     strings.Repeat("-"+string(errOffset)+" ", 2) + ":3",
		"BM.STORE a 1&3 a b; BITCOUNT a":                                      "-ERR bad query at position 3: expected a key's position from 1 to 2 :3",
		"BM.COUNT OR a set; BM.STORE a OR set; BM.ADD set 1; BM.STREAK set 1": strings.TrimSpace(strings.Repeat(wrongType+": 'set' is not a bitmap ", 4)),
		"BM.FREQUENCY" + strings.Repeat(" a", maxKeys+1):                      "-ERR more than 4096 keys",
		"MULTI; BM.COUNT 1 a; BM.ADD a 9999999; BM.STORE d 1|2 a b; BM.FREQUENCY d; EXEC": "+OK" +
			strings.Repeat(" +QUEUED", 4) + " *4 :3 :1 :5 *1 :5",
	} {
		s := newSession(nil)
		run(s, "BM.ADD a 1 2 3; BM.ADD b 2 3 100; SADD set 1")
		assert.Equal(t, want, run(s, "%s", script), script)
		s.Close()
		assert.Equal(t, s.Tx.Store().Budget.Data(), s.Tx.Store().Budget.Used(), "a report kept its memory")
	}
}

func TestAQueryIsNoKey(t *testing.T) {
	args := bytes.Fields([]byte("BM.STORE d OR a b"))
	found, err := table.Find(args).KeysIn(args)
	require.NoError(t, err)
	assert.Equal(t, bytes.Fields([]byte("d a b")), found)
}

func TestRandomCommandsAgreeWithSetsAndReplay(t *testing.T) {
	var log bytes.Buffer
	writes := journal.New(&log)
	r, s := seeded.Rand(t), newSession(writes)
	model := []map[int]bool{{}, {}, {}}
	for range 300 {
		k, span := r.IntN(3), []int{40, 3000, 3_000_000}[r.IntN(3)]
		ids, on, changed := "", r.IntN(3) > 0, 0
		for range 1 + r.IntN(40) {
			id := r.IntN(span)
			if ids += fmt.Sprint(" ", id); model[k][id] != on {
				changed++
			}
			if delete(model[k], id); on {
				model[k][id] = true
			}
		}
		require.Equal(t, fmt.Sprint(":", changed), run(s, "BM.%s %d %s", map[bool]string{true: "ADD", false: "REM"}[on], k, ids))

		selected := maps.Clone(model[0])
		maps.DeleteFunc(selected, func(id int, _ bool) bool { return model[1][id] })
		retained := len(model[0]) - len(selected)
		maps.Copy(selected, model[2])
		require.Equal(t, fmt.Sprintf(":%d *2 :%d :%d", len(selected), len(model[0]), retained),
			run(s, "BM.COUNT 1-2|3 0 1 2; BM.RETENTION 0 1"))
		if r.IntN(10) == 0 {
			require.Equal(t, fmt.Sprint(":", len(selected)), run(s, "BM.STORE %d 1-2|3 0 1 2", k))
			model[k] = selected
		}
	}
	replica := replay(t, writes, &log)
	for k, ids := range model {
		want := fmt.Append(nil, "*", len(ids))
		for _, id := range slices.Sorted(maps.Keys(ids)) {
			want = fmt.Append(want, " :", id)
		}
		const script = "BITRANGEINTARRAY %d 0 -1; STRLEN %[1]d"
		assert.Equal(t, string(want)+" "+run(s, "STRLEN %d", k), run(replica, script, k))
	}
}

func TestAReportHoldsNoLockAndSeesNoLaterWrite(t *testing.T) {
	writer := newSession(nil)
	run(writer, "BM.ADD a 1 9999999")
	slow := command.Command{Name: "slow", Arity: 2, Flags: read | alone, Keys: command.OneKey, Run: func(c *command.Call) error {
		return report(c, func(bitmap.Group) int { return 0 }, func(g bitmap.Group, w *resp.Writer) {
			assert.Equal(t, ":1", run(writer, "BM.ADD a 2"))
			w.Int(g.Bitmaps[0].Count())
		})
	}}
	reader := dispatch.NewSession(command.NewTable(command.Family{Commands: []command.Command{slow}}),
		writer.Tx.Store(), config.NewLive(config.Default()))
	assert.Equal(t, ":2", run(reader, "SLOW a"))
}

func TestAFullServerCountsButStoresNothing(t *testing.T) {
	s := newSession(nil)
	run(s, "SET a %s", strings.Repeat("a", 1<<20))
	budget := s.Tx.Store().Budget
	budget.SetMaxMemory(budget.Data() + 100<<10)
	assert.Equal(t, ":3145728 -"+string(command.ErrOOM)+" :0", run(s, "BM.COUNT 1 a; BM.STORE d 1 a; EXISTS d"))
	budget.SetMaxMemory(1 << 19)
	assert.Equal(t, "*1 :3145728", run(s, "BM.FREQUENCY a"))
}

func TestCommandsOnOffsetsDoNotAllocate(t *testing.T) {
	s := newSession(nil)
	run(s, "BM.ADD k 1 9999999")
	var commands [][][]byte
	for _, line := range []string{"BM.ADD k 5 6 7", "BM.MEXISTS k 5 8", "BM.STREAK k 7", "BM.REM k 5 6 7"} {
		commands = append(commands, bytes.Fields([]byte(line)))
	}
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		s.Run(commands)
		s.Reply.Take()
	}))
}

func TestLongStoresCountRightWhileOthersWriteAndDelete(t *testing.T) {
	first := newSession(nil)
	run(first, "BM.ADD a 1 2 9999999; BM.ADD b 2")
	var clients sync.WaitGroup
	for id := range 3 {
		s := dispatch.NewSession(table, first.Tx.Store(), config.NewLive(config.Default()))
		clients.Go(func() {
			for range 100 {
				assert.Equal(t, ":1 :2 :1", run(s, "BM.ADD b 10%d; BM.STORE d 1-2 a b; BM.REM b 10%[1]d", id))
				run(s, "BM.ADD d 7; BM.FREQUENCY a b d; DEL d")
			}
		})
	}
	clients.Wait()
}

func TestAnIDPast32BitsPointsToDictionaries(t *testing.T) {
	s := newSession(nil)
	for _, id := range []string{"4294967296", "1790123456789012480", "18446744073709551616"} {
		for _, line := range []string{"BM.ADD a 1 %s", "BM.REM a %s", "BM.MEXISTS a 1 %s", "BM.STREAK a %s", "BM.STREAK a 0 b %s"} {
			assert.Contains(t, run(s, line, id), "ID.ASSIGN", line)
		}
	}
	// This is {2^32} in the 64-bit Roaring format: the number of buckets, a high half, and a 32-bit bitmap.
	const wide = "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00" +
		"\x3a\x30\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x00\x00"
	assert.Contains(t, run(s, "BM.IMPORT a %s", wide), "ID.ASSIGN")
	assert.Equal(t, ":0", run(s, "BITCOUNT a"))
}
