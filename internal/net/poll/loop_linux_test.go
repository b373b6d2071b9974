package poll

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type fixture struct {
	*testing.T
	loop     *Loop
	listener net.Listener
	served   sync.WaitGroup
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	c, err := New()
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f := &fixture{T: t, loop: c, listener: listener}
	t.Cleanup(func() {
		f.served.Wait()
		c.Close()
		_ = listener.Close()
	})
	return f
}

type socketTurn func(fd uintptr) Next

type turner struct {
	fd   uintptr
	turn socketTurn
}

func (t turner) Turn(bool) Next { return t.turn(t.fd) }

func (f *fixture) pair() (client *net.TCPConn, accepted net.Conn) {
	conn, err := net.Dial("tcp", f.listener.Addr().String())
	require.NoError(f, err)
	f.Cleanup(func() { _ = conn.Close() })
	require.NoError(f, conn.SetDeadline(time.Now().Add(30*time.Second)))
	accepted, err = f.listener.Accept()
	require.NoError(f, err)
	return conn.(*net.TCPConn), Detach(accepted)
}

// dial returns a connection, and a function that lends its other end to the loop.
func (f *fixture) dial(ctx context.Context, turn socketTurn) (client *net.TCPConn, lend func()) {
	client, accepted := f.pair()
	raw := DescriptorOf(accepted)
	return client, func() {
		f.served.Go(func() {
			defer accepted.Close()
			assert.NoError(f, raw.Control(func(fd uintptr) {
				assert.NoError(f, f.loop.Serve(ctx, raw, turner{fd, turn}))
			}))
		})
	}
}

func (f *fixture) connect(turn socketTurn) *net.TCPConn {
	client, lend := f.dial(f.Context(), turn)
	lend()
	return client
}

// echo reads a few bytes in one turn, and sends them back in the next.
func echo() socketTurn {
	var room [16]byte
	var held []byte
	return func(fd uintptr) Next {
		if held != nil {
			n, _ := syscall.Write(int(fd), held)
			if held = nil; n == len(room) {
				return Unread
			}
			return Drained
		}
		switch n, _ := syscall.Read(int(fd), room[:]); {
		case n == 0:
			return Never
		case n < 0:
			return Drained
		default:
			held = room[:n]
			return Soon
		}
	}
}

func assertEchoes(t *testing.T, conn net.Conn, text []byte) bool {
	t.Helper()
	for _, piece := range [][]byte{text[:len(text)/2], text[len(text)/2:]} {
		_, _ = conn.Write(piece)
	}
	got := make([]byte, len(text))
	_, err := io.ReadFull(conn, got)
	return assert.NoError(t, err) && assert.Equal(t, text, got)
}

func TestNoInputIsMissedHoweverItArrives(t *testing.T) {
	for _, sockets := range []int{1, 3, 300} {
		f := newFixture(t)
		var clients sync.WaitGroup
		for i := range sockets {
			conn, random := f.connect(echo()), rand.NewChaCha8([32]byte{byte(i)})
			clients.Go(func() {
				for range 3000 / sockets {
					text := make([]byte, 1+random.Uint64()%70)
					if _, _ = random.Read(text); !assertEchoes(t, conn, text) {
						return
					}
				}
			})
		}
		clients.Wait()
	}
}

func TestInputThatArrivesBeforeTheSecondHalfOfATurnGetsAnother(t *testing.T) {
	f, halves, echoing := newFixture(t), 0, echo()
	var conn net.Conn
	conn, lend := f.dial(t.Context(), func(fd uintptr) Next {
		next := echoing(fd)
		if halves++; halves == 1 {
			_, _ = conn.Write([]byte("b"))
			assert.Eventually(t, func() bool {
				f.loop.mu.Lock()
				defer f.loop.mu.Unlock()
				return f.loop.members[fd].again
			}, 10*time.Second, time.Millisecond)
		}
		return next
	})
	lend()
	_, _ = conn.Write([]byte("a"))
	got := make([]byte, 2)
	_, err := io.ReadFull(conn, got)
	require.NoError(t, err)
	assert.Equal(t, "ab", string(got))
}

func TestEachWakeIsATurnBesidesThoseForInput(t *testing.T) {
	f, sleeper := newFixture(t), make(chan uintptr, 1)
	owed, echoing := -1, echo()
	conn := f.connect(func(fd uintptr) Next {
		switch owed--; {
		case owed == -2: // the turn for the input, which leaves it unread
			owed = 3
			f.loop.Wake(fd)
			f.loop.Wake(fd)
			return Drained
		case owed == 1:
			sleeper <- fd
			return Drained
		case owed > 0:
			return Drained
		}
		owed = 0
		return echoing(fd)
	})
	_, _ = conn.Write([]byte("a"))
	f.loop.Wake(<-sleeper)
	got := make([]byte, 1)
	_, err := io.ReadFull(conn, got)
	require.NoError(t, err)
	assert.Equal(t, "a", string(got))
}

func TestAnEndThatArrivesWithTheLastBytesIsSeen(t *testing.T) {
	f := newFixture(t)
	conn, lend := f.dial(t.Context(), echo())
	_, _ = conn.Write([]byte("bye"))
	require.NoError(t, conn.CloseWrite())
	lend()
	got, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, "bye", string(got))
}

func TestTurnsThatWaitHoldUpNobodyEvenOnOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	f, release := newFixture(t), make(chan struct{})
	defer close(release)
	for range maxIdle + 10 {
		_, _ = f.connect(func(uintptr) Next {
			<-release
			return Never
		}).Write([]byte("wait"))
	}
	conn := f.connect(echo())
	assertEchoes(t, conn, []byte("first"))
	assertEchoes(t, conn, []byte("second"))
}

func TestASocketIsGivenBackWhenItsContextEnds(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	idle, lend := f.dial(ctx, echo())
	lend()
	assertEchoes(t, idle, []byte("hello"))
	busy, lend := f.dial(ctx, func(fd uintptr) Next {
		_, _ = syscall.Read(int(fd), make([]byte, 16))
		cancel()
		return Soon
	})
	lend()
	_, _ = busy.Write([]byte("hello"))
	for _, conn := range []net.Conn{idle, busy} {
		_, err := conn.Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
	}
}
