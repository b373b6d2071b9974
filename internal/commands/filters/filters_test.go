package filters

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// The transcripts under test/ cover the replies. These tests cover what a client
// cannot see or set up: the journal, replay, a small machine and allocations.

const (
	roomy = 1 << 32
	small = 8 << 20 // leaves 3 MiB for data
	oom   = "-" + string(command.ErrOOM) + "\r\n"
)

type server struct {
	*dispatch.Session
	store    *keyspace.Store
	settings *config.Live
	log      bytes.Buffer
	now      time.Time
}

func newServer(machine int64) *server {
	s := &server{settings: config.NewLive(config.Default()), now: time.UnixMilli(1_800_000_000_000)}
	s.store = keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(machine), Journal: journal.New(&s.log), Clock: func() time.Time { return s.now }})
	s.Session = dispatch.NewSession(command.NewTable(Family), s.store, s.settings)
	return s
}

func (s *server) run(args [][]byte) string {
	s.Run([][][]byte{args})
	return string(s.Reply.Take())
}

func (s *server) do(line string) string { return s.run(bytes.Fields([]byte(line))) }

// journalled returns and forgets the journal's commands, but for SELECT.
func (s *server) journalled(t *testing.T) (commands [][][]byte) {
	t.Helper()
	require.NoError(t, s.store.Journal.Flush())
	for reader := redcon.NewReader(&s.log); ; {
		c, err := reader.ReadCommand()
		if err != nil {
			return commands
		}
		if !command.IsWord(c.Args[0], "SELECT") {
			commands = append(commands, c.Args)
		}
	}
}

func (s *server) journalledText(t *testing.T) string {
	t.Helper()
	var lines []string
	for _, args := range s.journalled(t) {
		lines = append(lines, string(bytes.Join(args, []byte(" "))))
	}
	return strings.Join(lines, "; ")
}

// dump returns all of the filter under a key, however it is reached.
func (s *server) dump(name string) []byte {
	s.Tx.Lock(s.store.AllShards())
	defer s.Tx.Unlock()
	switch f := s.Tx.Find(&keyspace.Lookup{Key: s.store.Key([]byte(name))}).(type) {
	case bloomfilter.Value:
		return pagedtest.Dump(f.Filter)
	case cuckoofilter.Value:
		return pagedtest.Dump(f.Filter)
	case bloomfilter.Windowed:
		data, _ := f.MarshalBinary()
		return data
	}
	return nil
}

func numbers(count int) string {
	var list strings.Builder
	for n := range count {
		fmt.Fprint(&list, " ", n)
	}
	return list.String()
}

func TestTheJournalSpellsOutDefaultsAndOmitsWhatChangedNothing(t *testing.T) {
	s := newServer(roomy)
	for _, step := range []struct{ sent, journalled string }{
		{"BF.ADD b x", "BF.RESERVE b 0.01 100 EXPANSION 2; BF.ADD b x"},
		{"BF.ADD b x", ""},
		{"BF.MADD b x y", "BF.MADD b x y"},
		{"BF.INSERT n CAPACITY 1 NONSCALING ITEMS x y", "BF.RESERVE n 0.01 1 NONSCALING; BF.INSERT n CAPACITY 1 NONSCALING ITEMS x"},
		{"BF.ADD n y", ""},
		{"CF.ADD c x", "CF.RESERVE c 1024 BUCKETSIZE 2 MAXITERATIONS 20 EXPANSION 2; CF.ADD c x"},
		{"CF.ADDNX c x", ""},
		{"CF.DELETE c x", "CF.DEL c x"},
		{"CF.DEL c x", ""},
		{"CF.COMPACT c", "CF.COMPACT c"},
		{"BF.RESERVE r 0.1 5", "BF.RESERVE r 0.1 5 EXPANSION 2"},
		{"CF.RESERVE s 1024 EXPANSION 32768", "CF.RESERVE s 1024 BUCKETSIZE 2 MAXITERATIONS 20 EXPANSION 32768"},
		{"CF.INSERT s ITEMS a a a a a b", "CF.INSERT s ITEMS a a a a b"},
		{"CF.ADD s a", ""},
	} {
		s.do(step.sent)
		assert.Equal(t, step.journalled, s.journalledText(t), step.sent)
	}
}

func TestTheJournalReplaysToTheSameFilterOnALargerMachine(t *testing.T) {
	for name, script := range map[string][]string{
		"defaults":   {"CF.INSERTNX defaults ITEMS" + numbers(5000)},
		"limit":      {"CF.INSERT limit CAPACITY 8 ITEMS" + numbers(1000)},
		"skewed":     {"CF.INSERT skewed ITEMS" + strings.Repeat(" x", 84) + " y"},
		"oom":        {"BF.INSERT oom CAPACITY 100 EXPANSION 32768 ITEMS" + numbers(120)},
		"both":       {"BF.INSERT both NONSCALING EXPANSION 4 ERROR 0.123456789e-5 ITEMS a"},
		"zero":       {"BF.INSERT zero EXPANSION 0 ERROR 0.9 ITEMS" + numbers(200)},
		"nonscaling": {"BF.MADD nonscaling" + numbers(200)},
		"expansion":  {"CF.ADD expansion a", "CF.ADD expansion b", "CF.DELETE expansion a"},
	} {
		primary, replica := newServer(small), newServer(roomy)
		replica.Tx.Mode = keyspace.Replay
		for _, line := range script {
			primary.do(line)
		}
		for _, args := range primary.journalled(t) {
			require.NotContains(t, replica.run(args), "-", name)
		}
		require.NotEmpty(t, primary.dump(name), name)
		assert.Equal(t, primary.dump(name), replica.dump(name), name)
	}
}

func TestReplayedCommandsGrowCuckooFiltersAsRedisBloomDoes(t *testing.T) {
	s := newServer(roomy)
	s.Tx.Mode = keyspace.Replay
	s.do("CF.INSERT same ITEMS" + strings.Repeat(" x", 160))
	assert.Contains(t, s.do("CF.DEBUG same"), "items:160 deletes:0 filters:40 max_iterations:20 expansion:1")

	s.do("CF.RESERVE skewed 1024 EXPANSION 32768")
	s.do("CF.INSERT skewed ITEMS a a a a a")
	assert.Contains(t, s.do("CF.DEBUG skewed"), "items:5 deletes:0 filters:2 ")
	assert.Equal(t, ":1\r\n", s.do("CF.ADD same y"), "since its server may have allowed more tables")
	s.do("CF.INSERT same ITEMS" + strings.Repeat(" x", 4096))
	assert.Equal(t, "-Maximum expansions reached\r\n", s.do("CF.ADD same y"), "which ends a replay")
}

func TestAFilterThatDoesNotFitIsNotMade(t *testing.T) {
	s := newServer(small)
	for _, line := range []string{
		"BF.RESERVE f 0.01 10000000", "BF.INSERT f CAPACITY 10000000 ITEMS a",
		"BF.RESERVE f 0.01 1000000 WINDOW 60", "CF.RESERVE f 10000000", "CF.INSERT f CAPACITY 10000000 ITEMS a",
	} {
		assert.Equal(t, oom, s.do(line), line)
	}
	large, err := bloom.New(10_000_000, 0.01)
	require.NoError(t, err)
	assert.Equal(t, oom, s.run(append(bytes.Fields([]byte("BF.LOADCHUNK f 1")), large.Header())))
	assert.Nil(t, s.dump("f"))
	assert.Empty(t, s.journalled(t))
	assert.Zero(t, s.store.Budget.Data())
}

func TestAnItemThatNeedsTooMuchMemoryIsRefused(t *testing.T) {
	for _, c := range []struct{ fill, add, insert string }{
		{"BF.INSERT f ERROR 1e-9 EXPANSION 32768 ITEMS" + numbers(100), "BF.ADD f x", "BF.MADD f x"},
		{"CF.INSERT f NOCREATE ITEMS" + numbers(5000), "CF.ADD f x", "CF.INSERT f ITEMS x"},
	} {
		s := newServer(small)
		if strings.HasPrefix(c.fill, "CF") {
			s.do("CF.RESERVE f 256 EXPANSION 32768")
		}
		s.do(c.fill)
		before, used := s.dump("f"), s.store.Budget.Data()
		assert.Equal(t, oom, s.do(c.add))
		assert.Equal(t, "*1\r\n"+oom, s.do(c.insert))
		assert.Equal(t, before, s.dump("f"))
		assert.Equal(t, used, s.store.Budget.Data())
	}
}

func TestOneCommandCannotGrowPastTheBudgetInSteps(t *testing.T) {
	s := newServer(small)
	assert.Contains(t, s.do("BF.INSERT f CAPACITY 1000 ERROR 1e-200 EXPANSION 1 ITEMS"+numbers(30_000)), oom)
	assert.False(t, s.store.Full())
	assert.Greater(t, s.store.Budget.Data(), int64(2<<20))
}

func TestErrorRatesParseAsInC(t *testing.T) {
	s := newServer(roomy)
	for _, rate := range []string{"nan", "1e400", "1e-400", "0x0.1_1p0", ".1e"} {
		assert.Equal(t, "-ERR bad error rate\r\n", s.do("BF.RESERVE f "+rate+" 10"), rate)
	}
	for _, rate := range []string{"inf", "0e1", "0x10", "-1e-9"} {
		assert.Contains(t, s.do("BF.RESERVE f "+rate+" 10"), "must be in the range", rate)
	}
	assert.Equal(t, "-ERR could not create filter\r\n", s.do("BF.RESERVE f 4.9e-324 10"))
}

func TestALongChunkIsStreamedWhole(t *testing.T) {
	s := newServer(roomy)
	s.do("CF.INSERT f CAPACITY 200000 ITEMS" + numbers(1000))
	const slots = 1 << 18
	dump := s.dump("f")
	assert.Equal(t, fmt.Sprintf("*2\r\n:%d\r\n$%d\r\n%s\r\n", slots+1, slots, dump[len(dump)-slots:]), s.do("CF.SCANDUMP f 1"))
}

// Only in a pipeline do the handlers get their hashes from the prefetch.
func TestAPipelineDoesWhatItsCommandsDoOneByOne(t *testing.T) {
	r := seeded.Rand(t)
	names := []string{"BF.ADD", "BF.EXISTS", "BF.MADD", "BF.MEXISTS", "CF.ADD", "CF.ADDNX", "CF.EXISTS", "CF.MEXISTS"}
	piped, single := newServer(roomy), newServer(roomy)
	for _, s := range []*server{piped, single} {
		s.do("BF.RESERVE BF 0.01 500000")
		s.do("CF.RESERVE CF 500000")
	}
	for range 50 {
		var pipeline [][][]byte
		var want strings.Builder
		for range 30 {
			name := names[r.IntN(len(names))]
			key := []string{name[:2], name[:2], "BF", "CF"}[r.IntN(4)]
			args := bytes.Fields(fmt.Append(nil, name, " ", key, " ", r.IntN(500)))
			if name[3] == 'M' {
				args = append(args, pagedtest.Item(r.IntN(500)))
			}
			pipeline = append(pipeline, args)
			want.WriteString(single.run(args))
		}
		piped.Run(pipeline)
		require.Equal(t, want.String(), string(piped.Reply.Take()))
	}
	for _, key := range []string{"BF", "CF"} {
		assert.Equal(t, single.dump(key), piped.dump(key))
	}
}

func TestHotCommandsDoNotAllocate(t *testing.T) {
	s := newServer(roomy)
	s.do("BF.INSERT b CAPACITY 1000000 ITEMS" + numbers(1000))
	s.do("CF.INSERT c CAPACITY 1000000 ITEMS" + numbers(1000))
	s.store.Journal = nil
	many := numbers(999) + " 0000"
	for _, line := range []string{
		"BF.ADD b 0000", "BF.EXISTS b 0000", "BF.MADD b" + many, "BF.MEXISTS b" + many, "BF.INSERT b ITEMS" + many,
		"CF.ADD c 0000", "CF.EXISTS c 0000", "CF.COUNT c 0000", "CF.DEL c 0000", "CF.MEXISTS c" + many, "CF.INSERTNX c ITEMS" + many,
	} {
		args := bytes.Fields([]byte(line))
		pipeline, item := [][][]byte{args, args}, args[len(args)-1]
		assert.Zero(t, heaptest.Allocations(t, 20, func() {
			item[0]++
			s.Run(pipeline)
			s.Reply.Take()
		}), string(args[0]))
	}
}
