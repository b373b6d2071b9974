package harness

import (
	"testing"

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
