package dispatch_test

import (
	"bytes"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/pkg/hll"
)

// unread is the Sink of a client that does not read.
type unread struct {
	streams []resp.Stream
	staged  int
	broken  bool
}

func (u *unread) Stage(piece []byte)        { u.staged += len(piece) }
func (u *unread) StageStream(s resp.Stream) { u.streams = append(u.streams, s) }
func (u *unread) Broken() bool              { return u.broken }

// send runs a command, and returns the reply that has not gone to the Sink.
func send(s *dispatch.Session, words string, more ...[]byte) string {
	s.Run([][][]byte{append(bytes.Fields([]byte(words)), more...)})
	return string(s.Reply.Take())
}

func TestAnUnreadPartOfAValueKeepsOnlyThatPartAlive(t *testing.T) {
	const size, part = 16 << 20, 300_000
	content := bytes.Repeat([]byte("0123456789"), size/10)
	load := " k " + strconv.Itoa(len(content)+1)
	for _, commands := range [][3]string{
		{"DEL k", "SET k", "GETRANGE k 1000000 1299999"},
		{"CF.INSERT k CAPACITY 16777216 ITEMS x", "CF.LOADCHUNK" + load, "CF.SCANDUMP k 16477217"},
		{"BF.RESERVE k 0.01 12200000", "BF.LOADCHUNK" + load, "BF.SCANDUMP k 16477217"},
	} {
		s, client := sessionOn(keyspace.Options{}), new(unread)
		s.Reply.Sink = client
		before := heaptest.Live()
		send(s, commands[0])
		require.Equal(t, "+OK\r\n", send(s, commands[1], content))
		send(s, commands[2])
		send(s, "DEL k")
		require.Len(t, client.streams, 1)
		assert.Less(t, heaptest.Live()-before, size/8, commands[2])

		var reply strings.Builder
		_, err := client.streams[0].WriteTo(&reply)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, reply.Len(), part)
		assert.GreaterOrEqual(t, strings.Count(reply.String(), "0123456789"), part/10-2, commands[2])
		runtime.KeepAlive(content)
	}
}

func TestStringsAreNotCopiedForAClientThatIsBeingClosed(t *testing.T) {
	s, client := sessionOn(keyspace.Options{}), &unread{broken: true}
	s.Reply.Sink = client
	send(s, "SETRANGE k 200000 x")
	send(s, "MGET"+strings.Repeat(" k", 100))
	assert.Zero(t, client.staged)
}

func TestReadingCompressedSketchesCannotExhaustMemory(t *testing.T) {
	s, sketch := sessionOn(keyspace.Options{}), hll.New()
	sketch.MakeDense()
	var names [][]byte
	for i := range 200 {
		send(s, "SET k"+strconv.Itoa(i), sketch.AppendBytes(nil))
		names = append(names, []byte("k"+strconv.Itoa(i)))
	}
	budget := s.Tx.Store().Budget
	for budget.Room(memory.Loan) >= 1<<20 {
		budget.Add(1 << 16)
	}
	before := budget.Data()
	assert.Contains(t, send(s, "PFCOUNT", names...), "-OOM")
	assert.Less(t, budget.Data()-before, int64(1<<20))
}
