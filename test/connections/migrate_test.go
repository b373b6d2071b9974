package connections

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMigrateDeletesOnlyWhatTheTargetTook(t *testing.T) {
	other := harness.Bitloom(t, "--requirepass", "sesame")
	from, to := harness.Bitloom(t, "--slowlog-log-slower-than", "0").Connect(t, harness.RESP2), other.Connect(t, harness.RESP2)
	host, port, err := net.SplitHostPort(other.Addr)
	require.NoError(t, err)
	migrate := func(args ...string) string {
		return from.Do(append([]string{"MIGRATE", host, port}, args...)...).Text
	}
	from.Pipeline([]string{"SETBIT", "day", "4000000000", "1"}, []string{"SET", "taken", "new"},
		[]string{"SET", "row", "x", "EX", "1000"})
	to.Pipeline([]string{"AUTH", "sesame"}, []string{"SELECT", "3"}, []string{"SET", "taken", "old"})

	assert.Equal(t, []string{"a", "b"}, from.Do("COMMAND", "GETKEYS", "MIGRATE", "h", "1", "", "0", "1", "KEYS", "a", "b").Texts())
	assert.Equal(t, "NOKEY", migrate("none", "3", "5000"))
	assert.Contains(t, migrate("day", "3", "5000", "AUTH", "wrong"), "Target instance replied with error: WRONGPASS")
	assert.Contains(t, migrate("day", "3", "5000", "KEYS", "row"), "must be set to the empty string")
	assert.Contains(t, migrate("", "3", "5000", "AUTH", "sesame", "KEYS", "day", "taken", "none", "row"), "BUSYKEY")
	assert.Equal(t, []string{"taken"}, from.Do("KEYS", "*").Texts())
	assert.Equal(t, "4000000000", to.Do("BITPOS", "day", "1").Text)
	assert.NotEqual(t, "-1", to.Do("TTL", "row").Text)

	assert.Equal(t, "OK", migrate("taken", "3", "5000", "COPY", "REPLACE", "AUTH2", "default", "sesame"))
	assert.Equal(t, []string{"new", "new"}, []string{from.Do("GET", "taken").Text, to.Do("GET", "taken").Text})
	assert.NotContains(t, from.Do("SLOWLOG", "GET", "-1").Raw, "sesame")

	require.NoError(t, other.Stop())
	assert.Contains(t, migrate("taken", "3", "5000"), "IOERR")
	assert.Equal(t, "new", from.Do("GET", "taken").Text)
}

func TestMigrateHoldsUpNobodyWhileItConnects(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	host, port, _ := net.SplitHostPort(silent.Addr().String())
	server := harness.Bitloom(t)
	mover, other := server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP2)
	mover.Do("SET", "k", "old")
	outcome := make(chan string)
	go func() { outcome <- mover.Do("MIGRATE", host, port, "k", "0", "600000").Text }()
	target, err := silent.Accept()
	require.NoError(t, err)
	defer target.Close()

	assert.Equal(t, "OK", other.Do("SET", "k", "new").Text)
	assert.Equal(t, []string{"k"}, other.Do("KEYS", "*").Texts())
	_, err = target.Write([]byte("+OK\r\n+OK\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "OK", <-outcome)
	sent, err := io.ReadAll(target)
	require.NoError(t, err)
	assert.Contains(t, string(sent), "new", "the value is read once the target has answered")
	assert.Equal(t, "0", other.Do("EXISTS", "k").Text)
}
