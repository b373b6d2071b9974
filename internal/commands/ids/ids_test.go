package ids

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/pkg/ids"
)

// The transcript under test/ covers the replies.

type server struct {
	*dispatch.Session
	budget *memory.Budget
	log    bytes.Buffer
}

func newServer() *server {
	s := &server{budget: memory.NewBudget(1 << 32)}
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: s.budget, Journal: journal.New(&s.log)})
	s.Session = dispatch.NewSession(command.NewTable(Family), store, config.NewLive(config.Default()))
	return s
}

func (s *server) do(line string) string {
	s.Run([][][]byte{bytes.Fields([]byte(line))})
	return string(s.Reply.Take())
}

func sequence(format string, count int) string {
	var text []byte
	for n := range count {
		text = fmt.Appendf(text, format, n)
	}
	return string(text)
}

func TestOnlyAnAssignmentOfANewIDIsJournalled(t *testing.T) {
	s := newServer()
	for _, line := range []string{"ID.ASSIGN d a b", "ID.ASSIGN d b a", "ID.ASSIGN d c " + strings.Repeat("x", ids.MaxIDLen+1), "ID.ASSIGN d a d"} {
		s.do(line)
	}
	require.NoError(t, s.Tx.Store().Journal.Flush())
	assert.Equal(t, 2, strings.Count(s.log.String(), "ID.ASSIGN"))
	assert.Equal(t, "*2\r\n$-1\r\n:2\r\n", s.do("ID.OFFSETS d c d"))
}

func TestIDsThatDoNotFitAreRefusedTogether(t *testing.T) {
	s, known := newServer(), sequence(" user:%d", 20_000)
	require.Equal(t, "*20000\r\n"+sequence(":%d\r\n", 20_000), s.do("ID.ASSIGN d"+known))
	used := s.budget.Data()
	assert.InDelta(t, len(known)+20_000*11, used, 20_000*2, "the budget counts the dictionary")
	s.budget.SetMaxMemory(used + 100_000)
	for _, key := range []string{"d", "other"} {
		assert.Equal(t, "-"+string(command.ErrOOM)+"\r\n", s.do("ID.ASSIGN "+key+sequence(" guest:%d", 10_000)))
	}
	assert.Equal(t, ":20000\r\n:0\r\n", s.do("ID.CARD d")+s.do("ID.CARD other"))
	assert.Equal(t, used, s.budget.Data())
	assert.Equal(t, "*20001\r\n"+sequence(":%d\r\n", 20_001), s.do("ID.ASSIGN d"+known+" one"), "known ids need no room")
}

func TestAMarkThatDoesNotFitChangesNeitherKey(t *testing.T) {
	s, known := newServer(), sequence(" %d", 1_000_000)
	require.Equal(t, ":1000000\r\n", s.do("ID.MARK d mon"+known))
	used := s.budget.Data()
	s.budget.SetMaxMemory(used + 100_000)
	refused := "-" + string(command.ErrOOM) + "\r\n"
	assert.Equal(t, refused, s.do("ID.MARK d mon"+sequence(" guest:%d", 10_000)), "the ids do not fit")
	assert.Equal(t, refused, s.do("ID.MARK d tue"+known), "the bits do not fit")
	assert.Equal(t, used, s.budget.Data())
	assert.Equal(t, ":1000000\r\n:1\r\n", s.do("ID.CARD d")+s.do("ID.MARK d mon 7 one"))
	s.budget.SetMaxMemory(1)
	assert.Equal(t, ":1\r\n", s.do("ID.FORGET d one"), "a full server can still forget")
}

func TestMarksAndForgettingAreJournalledOnlyIfTheyChangeSomething(t *testing.T) {
	s := newServer()
	for _, line := range []string{"ID.MARK d mon a b", "ID.MARK d mon b", "ID.MARK d tue b", "ID.FORGET d a", "ID.FORGET d a c", "ID.FORGET none a"} {
		s.do(line)
	}
	require.NoError(t, s.Tx.Store().Journal.Flush())
	assert.Equal(t, []int{2, 1}, []int{strings.Count(s.log.String(), "ID.MARK"), strings.Count(s.log.String(), "ID.FORGET")})
}

func TestManyNamesComeInOrder(t *testing.T) {
	s := newServer()
	s.do("ID.ASSIGN d" + sequence(" u%03d", 100))
	assert.Equal(t, "*101\r\n"+sequence("$4\r\nu%03d\r\n", 100)+"$-1\r\n", s.do("ID.NAMES d"+sequence(" %d", 101)))
}

func TestLookupsDoNotAllocate(t *testing.T) {
	s, numbers := newServer(), sequence(" %d", 100)
	for _, line := range []string{"ID.ASSIGN d" + numbers, "ID.MARK d day" + numbers, "ID.OFFSETS d" + numbers, "ID.NAMES d" + numbers, "ID.CARD d"} {
		batch := [][][]byte{bytes.Fields([]byte(line))}
		assert.Zero(t, heaptest.Allocations(t, 100, func() {
			s.Run(batch)
			s.Reply.Take()
		}), line)
	}
}
