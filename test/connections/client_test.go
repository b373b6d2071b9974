// Package connections checks, over real sockets, what belongs to a connection rather than to
// the data: access, limits, messages, client-side caching and introspection.
package connections

import (
	"bufio"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var mebibyte = strings.Repeat("x", 1<<20)

// A client sends inline commands over any kind of socket, and reads replies in show's notation.
type client struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

func over(t *testing.T, conn net.Conn) *client {
	t.Helper()
	require.NoError(t, conn.SetDeadline(time.Now().Add(harness.Patience)))
	t.Cleanup(func() { conn.Close() })
	return &client{t, conn, bufio.NewReader(conn)}
}

func dial(t *testing.T, network, address string) *client {
	t.Helper()
	conn, err := net.Dial(network, address)
	require.NoError(t, err)
	return over(t, conn)
}

// start runs a server, and returns a way to connect to it and run some first commands.
func start(t *testing.T, args ...string) (connect func(first ...string) *client) {
	t.Helper()
	return connector(t, harness.Bitloom(t, args...).Addr)
}

func connector(t *testing.T, address string) func(first ...string) *client {
	t.Helper()
	return func(first ...string) *client {
		t.Helper()
		c := dial(t, "tcp", address)
		for _, line := range first {
			require.NoError(t, c.do(line).Err(), line)
		}
		return c
	}
}

// show spells an array as [a b], a push as >[a b], an error as -ERR…, and any null as nil.
func show(r harness.Reply) string {
	var parts []string
	for _, element := range r.Elems {
		parts = append(parts, show(element))
	}
	switch kind := r.Kind(); {
	case r.IsNull():
		return "nil"
	case kind == '-':
		return "-" + r.Text
	case strings.IndexByte("*~%>", kind) >= 0:
		return strings.TrimPrefix(string(kind), "*") + "[" + strings.Join(parts, " ") + "]"
	}
	return r.Text
}

// send writes commands that are separated by semicolons, all at once.
func (c *client) send(lines string) {
	c.t.Helper()
	_, err := io.WriteString(c, strings.ReplaceAll(lines, ";", "\r\n")+"\r\n")
	require.NoError(c.t, err)
}

func (c *client) set(key, value string) {
	c.t.Helper()
	_, err := c.Write(harness.AppendCommand(nil, "SET", key, value))
	require.NoError(c.t, err)
	c.hears("OK")
}

func (c *client) receive() harness.Reply {
	c.t.Helper()
	reply, err := harness.ReadReply(c.in)
	require.NoError(c.t, err)
	return reply
}

func (c *client) do(line string) harness.Reply {
	c.t.Helper()
	c.send(line)
	return c.receive()
}

// hears checks the next replies. One that ends in … is a prefix.
func (c *client) hears(replies ...string) {
	c.t.Helper()
	for _, want := range replies {
		got := show(c.receive())
		if prefix, open := strings.CutSuffix(want, "…"); !open || !strings.HasPrefix(got, prefix) {
			require.Equal(c.t, want, got)
		}
	}
}

func (c *client) expect(lines string, replies ...string) {
	c.t.Helper()
	c.send(lines)
	c.hears(replies...)
}

// hearsOnly is hears, and then checks that nothing more was on its way.
func (c *client) hearsOnly(replies ...string) {
	c.t.Helper()
	c.hears(replies...)
	require.Contains(c.t, []string{"end", "[pong end]"}, show(c.do("PING end")))
}

// closed checks that the server closes the connection without another word.
func (c *client) closed() {
	c.t.Helper()
	rest, err := io.ReadAll(c.in)
	require.NotErrorIs(c.t, err, os.ErrDeadlineExceeded)
	assert.Empty(c.t, string(rest))
}

func (c *client) id() string { return c.do("CLIENT ID").Text }

func fields(text, separator string) map[string]string {
	all := map[string]string{}
	for field := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(field, separator)
		all[name] = value
	}
	return all
}

func (c *client) info() map[string]string { return fields(c.do("INFO ALL").Text, ":") }

// describe returns a connection's fields in CLIENT LIST.
func (c *client) describe(id string) map[string]string {
	return fields(strings.TrimPrefix(c.do("CLIENT LIST ID "+id).Text, "txt:"), "=")
}

func (c *client) awaitInfo(field, want string) {
	c.t.Helper()
	harness.Await(c.t, field+":"+want, func() bool { return c.info()[field] == want })
}

func number(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(text)
	require.NoError(t, err)
	return n
}

func inBothProtocols(t *testing.T, test func(t *testing.T, hello, push string)) {
	t.Helper()
	t.Run("RESP2", func(t *testing.T) { test(t, "HELLO 2", "") })
	t.Run("RESP3", func(t *testing.T) { test(t, "HELLO 3", ">") })
}
