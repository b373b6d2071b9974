package transport

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A stream spoils its bytes on release, so that a late read of them shows.
type stream struct {
	text   []byte
	living *atomic.Int64
}

func (s stream) Size() int { return len(s.text) }

func (s stream) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(s.text).WriteTo(w) }

func (s stream) Release() {
	clear(s.text)
	s.living.Add(-1)
}

// A view has units of bytes, of which it builds every third.
type view struct {
	stream
	unit int
}

func (v view) Len() int { return len(v.text) }

func (v view) Span(at int, room []byte) (span []byte, built bool) {
	span = v.text[at:min(len(v.text), (at/v.unit+1)*v.unit)]
	if at/v.unit%3 == 2 {
		return room[:copy(room, span)], true
	}
	return span, false
}

// connections has one with a descriptor and one without, as under TLS.
var connections = map[string]func(t *testing.T) (near, far net.Conn){
	"pipe": func(*testing.T) (near, far net.Conn) { return net.Pipe() },
	"TCP": func(t *testing.T) (near, far net.Conn) {
		t.Helper()
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		far, err = net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		near, err = listener.Accept()
		require.NoError(t, err)
		require.NoError(t, near.(*net.TCPConn).SetWriteBuffer(100<<10)) // so that writes stop anywhere
		return near, far
	},
}

// A sender feeds an Outbox with random replies.
type sender struct {
	*Outbox
	budget *memory.Budget
	living atomic.Int64
	want   []byte
}

func newSender(conn net.Conn) *sender {
	s := &sender{budget: memory.NewBudget(8 << 30)}
	limit := func() config.OutputLimit { return config.OutputLimit{Hard: 1 << 30} }
	s.Outbox = NewOutbox(new(NewSocket(conn)), s.budget.NewBuffer(memory.Output), limit, func() {})
	return s
}

func (s *sender) send(seed byte) {
	noise := rand.NewChaCha8([32]byte{seed})
	random := rand.New(noise)
	text := func() []byte {
		p := make([]byte, random.IntN(1<<random.IntN(22)))
		_, _ = noise.Read(p)
		s.want = append(s.want, p...)
		return p
	}
	newStream := func() stream {
		s.living.Add(1)
		return stream{text(), &s.living}
	}
	for range 20 {
		for range random.IntN(8) {
			switch random.IntN(6) {
			case 0:
				s.StageStream(newStream())
			case 1, 2:
				s.Stage(text())
			default:
				s.StageStream(view{newStream(), 100 << random.IntN(10)})
			}
		}
		tail := text()
		s.Flush(tail, false)
		clear(tail)
		s.Push(text())
	}
}

func TestRepliesOfEveryKindArriveWholeAndInOrder(t *testing.T) {
	for name, connect := range connections {
		for seed := range byte(6) {
			near, far := connect(t)
			arrived := make(chan []byte)
			read := func() {
				all, _ := io.ReadAll(far)
				arrived <- all
			}
			s, readsLate := newSender(near), seed%2 == 0
			if !readsLate {
				go read()
			}
			s.send(seed)
			if readsLate {
				assert.Greater(t, s.budget.Used(), int64(len(s.want)/2), "what waits is counted")
				go read()
			}
			require.NoError(t, s.Close())
			near.Close()
			require.True(t, bytes.Equal(s.want, <-arrived), "%s, seed %d", name, seed)
			far.Close()
			assert.EqualValues(t, len(s.want), s.Sent())
			assert.Zero(t, s.living.Load())
			assert.Zero(t, s.budget.Used())
		}
	}
}

func TestAClientThatLeavesUnreadRepliesLeavesNothingBehind(t *testing.T) {
	for name, connect := range connections {
		near, far := connect(t)
		s := newSender(near)
		s.send(1)
		far.Close()
		require.Error(t, s.Close(), name)
		assert.Zero(t, s.living.Load(), name)
		assert.Zero(t, s.budget.Used(), name)
	}
}
