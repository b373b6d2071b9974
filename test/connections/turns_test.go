package connections

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAClientThatGoesQuietAfterALargeRequestKeepsNoLargeBuffer(t *testing.T) {
	for name, request := range map[string][]string{
		"long argument":  {"EXISTS", strings.Repeat(mebibyte, 8)},
		"many arguments": append([]string{"EXISTS"}, slices.Repeat([]string{"k"}, 100_000)...),
	} {
		t.Run(name, func(t *testing.T) {
			e := embed(t, listen(t))
			c := e.connect()
			_, err := c.Write(harness.AppendCommand(nil, request...))
			require.NoError(t, err)
			c.hears("0")
			harness.Await(t, "the buffer to shrink", func() bool { return e.buffers() < 2<<20 })
			c.hearsOnly()
		})
	}
}

func TestAClientThatHasFinishedSendingGetsEveryReply(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "s")
	server := harness.Bitloom(t, "--unixsocket", path, "--appendonly", "yes")
	connector(t, server.Addr)().set("k", mebibyte)
	for network, address := range map[string]string{"tcp": server.Addr, "unix": path} {
		c := dial(t, network, address)
		c.send(strings.Repeat("SET n 1;", 10_000) + strings.Repeat("GET k;", 8) + "PING")
		require.NoError(t, c.Conn.(interface{ CloseWrite() error }).CloseWrite())
		c.hears(slices.Concat(slices.Repeat([]string{"OK"}, 10_000), slices.Repeat([]string{mebibyte}, 8), []string{"PONG"})...)
		c.closed()
	}
}

func TestLongRepliesThatWaitTogetherKeepTheirOwnBytes(t *testing.T) {
	t.Parallel()
	connect := start(t)
	var clients []*client
	valueOf := func(i int) string { return strings.Repeat(string(rune('a'+i)), 100_000+i*50_000) }
	for i := range 5 {
		c := connect()
		c.set(strconv.Itoa(i), valueOf(i))
		c.send(strings.Repeat("GET "+strconv.Itoa(i)+";", 60))
		clients = append(clients, c)
	}
	for range 60 {
		for i, c := range clients {
			require.Zero(t, strings.Compare(c.receive().Text, valueOf(i)), "client %d", i)
		}
	}
}
