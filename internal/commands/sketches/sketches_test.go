package sketches

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/dump"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// The transcripts under test/ cover the usual replies, the log and snapshots.

const oom = "-" + string(command.ErrOOM) + "\r\n"

type server struct {
	*dispatch.Session
	budget *memory.Budget
}

// newServer has room for 3 MiB of data.
func newServer(lines ...string) server {
	budget := memory.NewBudget(8 << 20)
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: budget})
	s := server{dispatch.NewSession(command.NewTable(Family, dump.Family), store, config.NewLive(config.Default())), budget}
	for _, line := range lines {
		s.do(line)
	}
	return s
}

func (s server) do(line string, more ...[]byte) string {
	s.Run([][][]byte{append(bytes.Fields([]byte(line)), more...)})
	return string(s.Reply.Take())
}

func (s server) dump(key string) []byte {
	_, payload, _ := strings.Cut(s.do("DUMP "+key), "\r\n")
	return []byte(strings.TrimSuffix(payload, "\r\n"))
}

func TestASketchPastALimitIsNotMade(t *testing.T) {
	s := newServer()
	for line, want := range map[string]string{
		"CMS.INITBYDIM k 1000000 5":               oom,
		"CMS.INITBYDIM k 1 1025":                  "CMS: invalid depth",
		"CMS.INITBYDIM k 4294967296 1":            "CMS: Insufficient memory",
		"CMS.INITBYDIM k 4294967296 4294967296":   "CMS: invalid init arguments",
		"CMS.INITBYPROB k 1e-7 0.5":               oom,
		"CMS.INITBYPROB k 1e-300 0.5":             "CMS: invalid init arguments",
		"CMS.INITBYPROB k 0.1 1e-300":             "CMS: invalid init arguments",
		"TOPK.RESERVE k 100000 20000 7 0.9":       oom,
		"TOPK.RESERVE k 1 1000000 7 0.9":          oom,
		"TOPK.RESERVE k 100001":                   "TopK: invalid k",
		"TOPK.RESERVE k 1 8 1025 0.9":             "TopK: invalid depth",
		"TOPK.RESERVE k 1 4294967295 1024 0.9999": "ERR Insufficient memory",
	} {
		assert.Contains(t, s.do(line), want, line)
	}
	assert.Zero(t, s.budget.Data())
}

func TestARefusedWriteChangesNothing(t *testing.T) {
	s := newServer("CMS.INITBYDIM c 10 2", "CMS.INCRBY c a 5", "TOPK.RESERVE t 5", "TOPK.ADD t a")
	counts, top := s.dump("c"), s.dump("t")
	assert.Equal(t, "-CMS: Number cannot be negative\r\n", s.do("CMS.INCRBY c a 1 b -1"))
	assert.Equal(t, "-CMS: MERGE overflow\r\n", s.do("CMS.MERGE c 1 c WEIGHTS -1"))
	assert.Equal(t, "*3\r\n"+strings.Repeat("-"+badIncrement+"\r\n", 3), s.do("TOPK.INCRBY t a 1 b 100001 c 1"))
	assert.Contains(t, s.do("TOPK.ADD t b", make([]byte, 4<<20)), "-OOM a key or element may have at most")
	others := s.budget.NewBuffer(memory.Output)
	require.NoError(t, others.Resize(int(s.budget.Room(memory.Write))-100_000))
	assert.Equal(t, oom, s.do("TOPK.ADD t b", make([]byte, 200_000)))
	others.Clear()
	assert.Equal(t, counts, s.dump("c"))
	assert.Equal(t, top, s.dump("t"))
}

func TestTheItemsOfATopKCountAgainstTheBudgetWhileTheyAreInIt(t *testing.T) {
	s := newServer("TOPK.RESERVE t 1 100 3 0.9")
	empty := s.budget.Data()
	s.do("TOPK.ADD t", make([]byte, 100_000))
	assert.Equal(t, empty+100_000, s.budget.Data())
	s.do("TOPK.INCRBY t a 2")
	assert.Equal(t, empty+1, s.budget.Data())
}

func TestARestoredTopKGoesOnExactlyAsTheOriginal(t *testing.T) {
	s, r := newServer("TOPK.RESERVE original 4"), seeded.Rand(t)
	for range 100 {
		require.Equal(t, "+OK\r\n", s.do("RESTORE copy 0", s.dump("original"), []byte("REPLACE")))
		for range 5 {
			item, n := bytes.Repeat([]byte{0}, r.IntN(40)), fmt.Append(nil, r.IntN(9))
			require.Equal(t, s.do("TOPK.INCRBY original", item, n), s.do("TOPK.INCRBY copy", item, n))
		}
		require.Equal(t, s.dump("original"), s.dump("copy"))
	}
}

func TestHotCommandsDoNotAllocate(t *testing.T) {
	s := newServer("CMS.INITBYDIM c 20000 5", "TOPK.RESERVE t 1 10000 5 0.9", "TOPK.INCRBY t leader 1000")
	for _, line := range []string{
		"CMS.INCRBY c a 1 b 2", "CMS.QUERY c a b", "TOPK.ADD t leader a", "TOPK.INCRBY t leader 5", "TOPK.QUERY t a", "TOPK.COUNT t a",
	} {
		require.Equal(t, "*", s.do(line)[:1], line)
		args := bytes.Fields([]byte(line))
		pipeline := [][][]byte{args, args}
		assert.Zero(t, heaptest.Allocations(t, 20, func() {
			s.Run(pipeline)
			s.Reply.Take()
		}), line)
	}
}
