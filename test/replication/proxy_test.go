package replication

import (
	"crypto/rand"
	"io"
	"math"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func noise(size int) string {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return string(bytes)
}

func nothing(net.Conn) {}

// listen serves each connection to the address that it returns, until the test ends.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// A proxy stands between a replica and its primary.
type proxy struct {
	addr string
	// left is how many more of the primary's bytes pass. Then the connection is cut, as is every new one.
	left   atomic.Int64
	passed atomic.Int64
}

func newProxy(t *testing.T, primary string) *proxy {
	t.Helper()
	p := new(proxy)
	p.mend()
	p.addr = listen(t, func(replica net.Conn) {
		upstream, err := net.Dial("tcp", primary)
		if err != nil {
			return
		}
		go func() {
			defer upstream.Close()
			_, _ = io.Copy(upstream, replica)
		}()
		for buffer := make([]byte, 64<<10); err == nil && p.left.Load() > 0; {
			var n int
			n, err = upstream.Read(buffer)
			n = int(max(min(int64(n), p.left.Add(int64(-n))+int64(n)), 0))
			p.passed.Add(int64(n))
			_, _ = replica.Write(buffer[:n])
		}
	})
	return p
}

func (p *proxy) cutAfter(bytes int) { p.left.Store(int64(bytes)) }
func (p *proxy) mend()              { p.left.Store(math.MaxInt64) }

// followThenCut returns once the primary has lost a replica that was following it.
func followThenCut(t *testing.T, primary, replica *server) *proxy {
	t.Helper()
	wire := newProxy(t, primary.Addr)
	replica.follow(wire.addr)
	wire.cutAfter(1)
	primary.must("SET a 1")
	primary.AwaitInfo("connected_slaves", "0")
	return wire
}
