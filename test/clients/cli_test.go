//go:build clients

package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func redisCLI(t *testing.T, server *harness.Process, input string, args ...string) string {
	t.Helper()
	return program{argv: append([]string{"redis-cli", "-u", "redis://" + server.Addr}, args...), input: input}.output(t)
}

func TestRedisCLILoadsWithPipeAndCountsInATransaction(t *testing.T) {
	server := harness.Bitloom(t)
	var logins []byte
	for user := range 50_000 {
		logins = harness.AppendCommand(logins, "SETBIT", "monday", strconv.Itoa(2*user), "1")
		logins = fmt.Appendf(logins, "SETBIT tuesday %d 1\n", 3*user)
	}
	assert.Contains(t, redisCLI(t, server, string(logins), "--pipe"), "errors: 0, replies: 100000\n")

	const typed = `MULTI
BITOP AND both monday tuesday
BITCOUNT both
GETRANGE both 0 2
PFADD visitors ann bob ann
PFCOUNT visitors
BF.MADD seen ann ann
EXEC
`
	want := "OK\n" + strings.Repeat("QUEUED\n", 6) + `1) (integer) 18750
2) (integer) 16667
3) "\x82\b "
4) (integer) 1
5) (integer) 2
6) 1) (integer) 1
   2) (integer) 0
`
	assert.Equal(t, want, redisCLI(t, server, typed, "--no-raw"))
	assert.Equal(t, "[true,false]\n", redisCLI(t, server, "", "--json", "BF.MEXISTS", "seen", "ann", "bob"))
}

func TestRedisCLIScansEveryMatchingKeyOnce(t *testing.T) {
	server := harness.Bitloom(t)
	var june []string
	var signIns strings.Builder
	for user := range 2000 {
		june = append(june, fmt.Sprintf("sign:%d:202606", user))
		fmt.Fprintf(&signIns, "SETBIT sign:%d:202605 0 1\nSETBIT %s 0 1\n", user, june[user])
	}
	redisCLI(t, server, signIns.String(), "--pipe")

	assert.ElementsMatch(t, june, strings.Fields(redisCLI(t, server, "", "--scan", "--pattern", "sign:*:202606")))
}

func TestRedisCLIFindsTheBiggestKeys(t *testing.T) {
	server := harness.Bitloom(t)
	mustAll(t, server.Connect(t, harness.RESP2), "SETBIT monday 7999999 1", "SET row x", "HSET streaks ann 1 bob 2",
		"HSET profile name ann", "SADD winners 1 2 3", "BF.RESERVE seen 0.01 100000")

	report := strings.Join(strings.Fields(redisCLI(t, server, "", "--bigkeys")), " ")
	for _, line := range []string{
		`Sampled 6 keys in the keyspace!`,
		`Biggest string found "monday" has 1000000 bytes`,
		`Biggest hash found "streaks" has 2 fields`,
		`Biggest set found "winners" has 3 members`,
		`2 strings with 1000001 bytes`,
		`1 MBbloom--s with`,
	} {
		assert.Contains(t, report, line)
	}
	require.Regexp(t, `Biggest MBbloom-- found "seen" has [1-9]\d* bytes`, redisCLI(t, server, "", "--memkeys"))
}

func TestRedisCLIsDryRunOfAScriptWritesNothing(t *testing.T) {
	server, script := harness.Bitloom(t), filepath.Join(t.TempDir(), "write.lua")
	require.NoError(t, os.WriteFile(script, []byte("return redis.call('set', 'k', 1)"), 0o600))
	assert.Contains(t, redisCLI(t, server, "", "--ldb", "--eval", script), "no script debugger")
	assert.Equal(t, "0\n", redisCLI(t, server, "", "DBSIZE"))
}
