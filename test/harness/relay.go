package harness

import (
	"bytes"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Relay passes connections on to an address, and can stop doing so as a broken network would.
type Relay struct {
	Addr string

	mu     sync.Mutex
	open   chan struct{} // closed while bytes may pass
	conns  map[net.Conn]bool
	trap   *trap
	garble func([]byte)
}

// A trap holds back one request.
type trap struct {
	text              []byte
	reached, released chan struct{}
}

// NewRelay listens on loopback until the test ends.
func NewRelay(tb testing.TB, target string) *Relay {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	r := &Relay{Addr: listener.Addr().String(), open: make(chan struct{}), conns: map[net.Conn]bool{}}
	close(r.open)
	tb.Cleanup(func() {
		listener.Close()
		r.Drop()
		r.Mend()
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn, target)
		}
	}()
	return r
}

// Cut holds back every byte in both directions, and tells neither end.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.open:
		r.open = make(chan struct{})
	default:
	}
}

// Mend lets bytes pass again, those that were held back first.
func (r *Relay) Mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.open:
	default:
		close(r.open)
	}
}

// Drop closes the present connections, and so loses what they hold.
func (r *Relay) Drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for conn := range r.conns {
		conn.Close()
	}
	clear(r.conns)
}

// HoldAt holds back the next request that contains text, and all that follows on its connection,
// until release. Its sender may have died by then.
func (r *Relay) HoldAt(text string) (reached <-chan struct{}, release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &trap{[]byte(text), make(chan struct{}), make(chan struct{})}
	r.trap = t
	return t.reached, sync.OnceFunc(func() { close(t.released) })
}

// Garble overwrites a word in the replies from now on, wherever it arrives in one piece, with another of its length.
func (r *Relay) Garble(word, with string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.garble = func(reply []byte) { copy(reply, bytes.ReplaceAll(reply, []byte(word), []byte(with))) }
}

func (r *Relay) alter(reply []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.garble != nil {
		r.garble(reply)
	}
}

func (r *Relay) spring(request []byte) {
	r.mu.Lock()
	t := r.trap
	if t == nil || !bytes.Contains(request, t.text) {
		r.mu.Unlock()
		return
	}
	r.trap = nil
	r.mu.Unlock()
	close(t.reached)
	<-t.released
}

func (r *Relay) serve(near net.Conn, target string) {
	defer near.Close()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	r.mu.Lock()
	r.conns[near], r.conns[far] = true, true
	r.mu.Unlock()
	go r.pass(far, near, r.spring)
	r.pass(near, far, r.alter)
}

func (r *Relay) pass(to, from net.Conn, inspect func([]byte)) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, readErr := from.Read(buffer)
		inspect(buffer[:n])
		r.mu.Lock()
		open := r.open
		r.mu.Unlock()
		<-open
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}
