package lists

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/hashes"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

// The transcripts under test/ cover the replies. These tests cover what a client cannot see.

type server struct {
	*dispatch.Session
	store *keyspace.Store
	log   bytes.Buffer
	now   time.Time
}

func newServer(machine int64) *server {
	s := &server{now: time.Unix(1_800_000_000, 0)}
	s.store = keyspace.New(keyspace.Options{
		Databases: 1, Budget: memory.NewBudget(machine), Journal: journal.New(&s.log), Clock: func() time.Time { return s.now },
	})
	s.Session = dispatch.NewSession(command.NewTable(Family, keys.Family, hashes.Family), s.store, config.NewLive(config.Default()))
	return s
}

func parse(lines ...string) (commands [][][]byte) {
	for _, line := range lines {
		commands = append(commands, bytes.Fields([]byte(line)))
	}
	return commands
}

func (s *server) do(lines ...string) string {
	s.Run(parse(lines...))
	return string(s.Reply.Take())
}

func (s *server) journal(t *testing.T) string {
	t.Helper()
	require.NoError(t, s.store.Journal.Flush())
	defer s.log.Reset()
	return s.log.String()
}

func TestCommandsAreJournalledInFormsThatReplay(t *testing.T) {
	s := newServer(1 << 30)
	s.do("RPUSH q a b c d e f g h i j", "RPUSH ids 1", "HSETEX user:1 PX 5 FIELDS 1 name ann", "HSET user:1 age 3")
	s.journal(t)
	s.now = s.now.Add(time.Second)
	for line, forms := range map[string][]string{
		"BLPOP none q 0":                     {"LPOP q"},
		"BLMPOP 0 2 none q RIGHT COUNT 2":    {"RPOP q 2"},
		"LMPOP 1 q LEFT":                     {"LPOP q 1"},
		"BRPOPLPUSH q other 0":               {"LMOVE q other RIGHT LEFT"},
		"SORT ids GET user:*->name STORE to": {"HDEL user:1 name", "SORT ids GET user:*->name STORE to"},
		"BLPOP none 0":                       nil,
		"LTRIM q 0 -1":                       nil,
		"LREM q 0 absent":                    nil,
		"SORT ids":                           nil,
	} {
		var want []byte
		for _, args := range parse(forms...) {
			want = resp.AppendCommand(want, args...)
		}
		s.do(line)
		assert.Equal(t, string(want), s.journal(t), line)
	}
}

func TestEverydayCommandsDoNotAllocate(t *testing.T) {
	s := newServer(1 << 30)
	s.store.Journal = nil
	s.do("RPUSH q a b c d", "RPUSH other a")
	commands := parse("LPUSH q x", "RPOP q", "RPUSH q y z", "LPOP q 1", "BLPOP none q 1.5", "LMOVE q q LEFT RIGHT", "RPOPLPUSH q other",
		"LMPOP 1 other LEFT", "LSET q 0 p", "LINSERT q AFTER p n", "LINDEX q 1", "LRANGE q 0 -1", "LPOS q p COUNT 0", "LPUSH q r",
		"LREM q 1 r", "LTRIM q 0 3", "SORT q ALPHA DESC")
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		s.Run(commands)
		s.Reply.Take()
	}))
	assert.Equal(t, ":4\r\n", s.do("LLEN q"))
}

func TestAListCountsAgainstTheBudgetAndARefusalChangesNothing(t *testing.T) {
	s := newServer(128 << 20)
	others := s.store.Budget.NewBuffer(memory.Output)
	require.NoError(t, others.Resize(int(s.store.Budget.Room(memory.Write))-3<<20))
	element, tooLong := strings.Repeat("x", 1<<20), strings.Repeat("x", 8<<20)
	empty := s.store.Budget.Used()
	s.do("RPUSH q a " + element)
	assert.Greater(t, s.store.Budget.Used(), empty+1<<20)
	for _, line := range []string{
		"RPUSH q b " + tooLong, "LPUSH new " + tooLong, "LSET q 0 " + tooLong, "LINSERT q AFTER a " + tooLong,
		"SORT q BY nosort" + strings.Repeat(" GET #", 9) + " STORE q",
	} {
		assert.Equal(t, "-"+string(command.ErrOOM)+"\r\n:2\r\n:0\r\n", s.do(line, "LLEN q", "EXISTS new"), line[:10])
	}
	s.do("RPOP q")
	assert.Less(t, s.store.Budget.Used(), empty+4<<10)
}

func TestSortsOfEqualLengthEachLockWhatTheyUse(t *testing.T) {
	s := newServer(1 << 30)
	s.do("RPUSH q a")
	const sorted = "*1\r\n$1\r\na\r\n"
	assert.Equal(t, sorted+":1\r\n"+sorted, s.do("SORT q ALPHA ASC ASC", "SORT q ALPHA store other", "SORT other ALPHA ASC ASC"))
}

func TestLposListsMoreMatchesThanItKeeps(t *testing.T) {
	s := newServer(1 << 30)
	s.do("RPUSH q" + strings.Repeat(" a b", 200))
	reply := s.do("LPOS q b RANK -2 COUNT 0")
	assert.Regexp(t, `^\*199\r\n:397\r\n:395\r\n(:\d+\r\n){196}:1\r\n$`, reply)
}
