package replication

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// A connection is one attempt of a link.
type connection struct {
	*link
	socket    net.Conn
	in        *bufio.Reader
	broken    error // the socket's, as opposed to a complaint about what came through it
	copied    bool
	toBitloom bool
	origin    string // the answer to the greeting
	upSince   time.Time
	durable   atomic.Int64 // the offset up to which the log is on the disk
	// syncRequests tells trackDurability that a client of the primary may be waiting for the disk.
	syncRequests chan struct{}
}

// follow returns why the connection has ended.
func (c *connection) follow(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	defer c.survive(&err)

	c.enter(Connecting, c.cause)
	if err := c.flushLog(); err != nil {
		return err
	}
	if c.socket, err = Dial(ctx, c.Settings.Get(), c.primary, c.timeout()); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = c.socket.Close() })
	c.in = bufio.NewReader(c)
	c.received.Store(0)
	answer, err := c.introduce()
	if err != nil {
		return err
	}
	helpers.Go(func() { c.keepInTouch(ctx) })
	if err := c.synchronise(ctx, answer); err != nil {
		return err
	}
	c.upSince = time.Now()
	c.enter(Up, nil)
	c.Log.Info("The link to the primary is up", "primary", c.primary, "resumed", !c.copied, "offset", c.backlog.End())
	c.syncRequests = make(chan struct{}, 1)
	helpers.Go(func() { c.trackDurability(ctx) })
	return c.applyStream(ctx)
}

func (c *connection) timeout() time.Duration { return duration(c.Settings.Get().ReplTimeout) }

// Dial connects to another server as a replica does, with TLS if the settings ask for it.
func Dial(ctx context.Context, s *config.Settings, address config.Address, timeout time.Duration) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: timeout}
	if !s.TLSToPeers() {
		return dialer.DialContext(ctx, "tcp", address.String())
	}
	secure, err := s.ReplicaTLSConfig()
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext(ctx, "tcp", address.String())
}

func (c *connection) Read(p []byte) (int, error) {
	_ = c.socket.SetReadDeadline(time.Now().Add(c.timeout()))
	n, err := c.socket.Read(p)
	c.heard.Store(time.Now().UnixNano())
	c.received.Add(int64(n))
	c.receivedBytes.Add(int64(n))
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("the primary closed the connection")
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errors.New("the primary has been silent for longer than repl-timeout")
	}
	c.broken = cmp.Or(c.broken, err)
	return n, err
}

// write leaves it to the next read to notice a failure.
func (c *connection) write(p []byte) {
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.timeout()))
	if _, err := c.socket.Write(p); err != nil {
		_ = c.socket.Close()
	}
}

func (c *connection) send(words ...string) {
	args := make([][]byte, len(words))
	for i, word := range words {
		args[i] = []byte(word)
	}
	c.write(resp.AppendCommand(nil, args...))
}

// line passes over the empty ones that a primary sends while it prepares a snapshot.
func (c *connection) line() (string, error) {
	for {
		line, err := c.in.ReadSlice('\n')
		if text := strings.TrimSpace(string(line)); text != "" || err != nil {
			return text, err
		}
	}
}
