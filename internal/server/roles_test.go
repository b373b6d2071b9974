package server

import (
	"bytes"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// loadedServer has no files and no listener.
func loadedServer(t *testing.T, args ...string) *Server {
	t.Helper()
	args = append(args, "--dir", t.TempDir(), "--save", "", "--appendonly", "no")
	settings, _, err := config.Load(args, func(string) string { return "" }, nil)
	require.NoError(t, err)
	s, err := New(settings, memory.NewBudget(1<<30), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	require.NoError(t, s.files.Load(t.Context()))
	t.Cleanup(s.files.Close)
	return s
}

func loneClient(t *testing.T) *client {
	t.Helper()
	conn, _ := net.Pipe()
	c, _ := loadedServer(t).admit(t.Context(), conn)
	t.Cleanup(c.close)
	return c
}

func TestAWaitThatBeginsJustAfterADemotionIsUnblocked(t *testing.T) {
	c := loneClient(t)
	woken := make(chan struct{}, 1)
	c.session.SetHost(dispatch.NoHost{}, func() { woken <- struct{}{} }) // which lets the command past the check of the role
	wait := func(seconds string) string {
		c.session.Run([][][]byte{bytes.Fields([]byte("BLPOP q " + seconds))})
		<-woken
		c.session.Continue()
		return string(c.session.Reply.Take())
	}
	require.Equal(t, "*-1\r\n", wait("0.001"))

	c.server.store.WithAllShards(func(tx *keyspace.Tx) { tx.Databases().Follow(true) })
	c.server.roleChanged()
	require.Equal(t, "-"+string(dispatch.ErrDemoted)+"\r\n", wait("60"))
	assert.False(t, c.session.Blocked())
}

func TestScriptsMayCallClusterButNotRole(t *testing.T) {
	session := loneClient(t).session
	for call, reply := range map[string]string{
		"'role'":            "-ERR This Redis command is not allowed from script\r\n",
		"'cluster','reset'": "-ERR This Redis command is not allowed from script\r\n",
		"'cluster','info'":  "-ERR This instance has cluster support disabled\r\n",
	} {
		session.Run([][][]byte{bytes.Split([]byte("EVAL|return redis.pcall("+call+")|0"), []byte("|"))})
		assert.Equal(t, reply, string(session.Reply.Take()))
	}
}
