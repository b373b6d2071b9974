package harness

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Client is a Conn for the goroutine of one test, which it fails when the connection does.
type Client struct {
	Conn *Conn
	tb   testing.TB
}

// Connect opens a connection that is closed when the test ends.
func (p *Process) Connect(tb testing.TB, protocol Protocol) *Client {
	tb.Helper()
	conn, err := Dial(p.Addr, protocol)
	require.NoError(tb, err)
	tb.Cleanup(func() { conn.Close() })
	return NewClient(tb, conn)
}

// NewClient wraps a connection that the caller closes.
func NewClient(tb testing.TB, conn *Conn) *Client {
	tb.Helper()
	return &Client{Conn: conn, tb: tb}
}

// Do sends one command and reads one reply.
func (c *Client) Do(args ...string) Reply {
	c.tb.Helper()
	return c.Pipeline(args)[0]
}

// Pipeline sends all the commands and then reads a reply for each.
func (c *Client) Pipeline(commands ...[]string) []Reply {
	c.tb.Helper()
	replies, err := c.Conn.Pipeline(commands...)
	require.NoError(c.tb, err)
	return replies
}

// Info returns a field of INFO.
func (c *Client) Info(field string) string {
	c.tb.Helper()
	_, rest, found := strings.Cut(c.Do("INFO").Text, "\n"+field+":")
	require.True(c.tb, found, "INFO has no %s", field)
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// InfoInt returns a field of INFO that is a number.
func (c *Client) InfoInt(field string) int {
	c.tb.Helper()
	n, err := strconv.Atoi(c.Info(field))
	require.NoError(c.tb, err, field)
	return n
}

// AwaitInfo returns once a field of INFO has the given value.
func (c *Client) AwaitInfo(field, want string) {
	c.tb.Helper()
	Await(c.tb, field+":"+want, func() bool { return c.Info(field) == want })
}

// Await polls on the test's own goroutine, so that done may fail the test.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for start := time.Now(); !done(); time.Sleep(min(time.Since(start)/4, 5*time.Millisecond)) {
		require.Less(tb, time.Since(start), Patience, "still waiting for %s", what)
	}
}
