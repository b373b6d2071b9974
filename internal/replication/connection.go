package replication

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/resp"
)

// valkeyVersion makes Valkey 9 send hash fields that expire, which it otherwise refuses to.
const valkeyVersion = "9.0.0"

// A connection is one attempt of a link.
type connection struct {
	*link
	socket    net.Conn
	in        *bufio.Reader
	broken    error // the socket's, as opposed to a complaint about what came through it
	copied    bool
	toBitloom bool
	upSince   time.Time
	durable   atomic.Int64 // the offset up to which the log is on the disk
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
	if c.socket, err = c.dial(ctx); err != nil {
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
	helpers.Go(func() { c.trackDurability(ctx) })
	return c.applyStream(ctx)
}

func (c *connection) timeout() time.Duration { return duration(c.Settings.Get().ReplTimeout) }

func (c *connection) dial(ctx context.Context) (net.Conn, error) {
	s, dialer := c.Settings.Get(), &net.Dialer{Timeout: c.timeout()}
	if !s.TLSReplication {
		return dialer.DialContext(ctx, "tcp", c.primary.String())
	}
	secure, err := s.ReplicaTLSConfig()
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext(ctx, "tcp", c.primary.String())
}

func (c *connection) Read(p []byte) (int, error) {
	_ = c.socket.SetReadDeadline(time.Now().Add(c.timeout()))
	n, err := c.socket.Read(p)
	c.heard.Store(time.Now().UnixNano())
	c.received.Add(int64(n))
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

func (c *connection) ask(words ...string) (string, error) {
	c.send(words...)
	answer, err := c.line()
	if err == nil && answer[0] != '+' {
		err = fmt.Errorf("the primary answered %s with: %.300s", words[0], strings.TrimPrefix(answer, "-"))
	}
	return answer, err
}

// withoutQuotes cuts an error where a server would start to repeat the arguments that it was sent.
func withoutQuotes(err error) error {
	if at := strings.IndexAny(err.Error(), "'`\""); at >= 0 {
		return errors.New(strings.TrimSpace(err.Error()[:at]))
	}
	return err
}

// introduce returns the answer to PSYNC.
func (c *connection) introduce() (string, error) {
	s := c.Settings.Get()
	if s.PrimaryPassword != "" {
		if _, err := c.ask(append(either(s.PrimaryUser == "", []string{"AUTH"}, []string{"AUTH", s.PrimaryUser}), s.PrimaryPassword)...); err != nil {
			return "", withoutQuotes(err)
		}
	}
	options := [][]string{
		{"listening-port", strconv.Itoa(cmp.Or(s.AnnouncePort, either(s.TLSReplication, s.TLSPort, 0), s.Port))},
		{"capa", "eof", "capa", "psync2", "capa", "bitloom"},
	}
	if s.AnnounceIP != "" {
		options = append(options, []string{"ip-address", s.AnnounceIP})
	}
	for _, option := range append(options, []string{"version", valkeyVersion}) {
		answer, err := c.ask(append([]string{"REPLCONF"}, option...)...)
		if c.broken != nil { // a primary need not know them all
			return "", err
		}
		c.toBitloom = c.toBitloom || answer == "+"+okFromBitloom
	}
	if status := c.Status(); status.HasBacklog {
		return c.ask("PSYNC", status.ID, strconv.FormatInt(status.Offset+1, 10))
	}
	return c.ask("PSYNC", "?", "-1")
}

func (c *connection) synchronise(ctx context.Context, answer string) error {
	var id string
	var offset int64
	if _, err := fmt.Sscanf(answer, "+FULLRESYNC %s %d", &id, &offset); err == nil && len(id) == idLen && offset >= 0 && offset < maxOffset {
		return c.receiveCopy(ctx, id, offset)
	}
	id, resumes := strings.CutPrefix(answer, "+CONTINUE")
	c.mu.Lock()
	defer c.mu.Unlock()
	switch id = strings.TrimSpace(id); {
	case !resumes || !c.history.kept || id != "" && len(id) != idLen:
		return fmt.Errorf("the primary answered PSYNC with: %.300s", answer)
	case id != "" && id != c.history.id:
		c.fork(id)
	}
	c.Foreign = false
	return nil
}

// maxOffset leaves an offset room to grow.
const maxOffset = 1 << 62
