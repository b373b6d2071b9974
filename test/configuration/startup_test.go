// Package configuration checks start-up, CONFIG and COMMAND on a real process.
package configuration

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func TestTheLogAndThePidGoToTheirFiles(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	server := harness.Bitloom(t, "--logfile", "log", "--pidfile", pidFile, "--hz", "20", "--hash-seed", "hunter2")
	assert.Equal(t, strconv.Itoa(server.Pid())+"\n", read(t, pidFile))
	log := read(t, server.Dir, "log")
	assert.Contains(t, log, `no effect in Bitloom" names="hash-seed hz"`)
	assert.NotContains(t, log, "hunter2")

	require.NoError(t, server.Stop())
	assert.NoFileExists(t, pidFile)
}

func TestAPidFileThatCannotBeWrittenIsOnlyAWarning(t *testing.T) {
	server := harness.Bitloom(t, "--logfile", "log", "--pidfile", "no/such/pid")
	assert.Contains(t, read(t, server.Dir, "log"), "Cannot write the pid file")
}

func TestRenamingACommandThatDoesNotExistIsWarnedOf(t *testing.T) {
	server := harness.Bitloom(t, "--logfile", "log", "--rename-command", "FLUSHAL", "sesame", "--rename-command", "KEYS", "")
	log := read(t, server.Dir, "log")
	assert.Contains(t, log, `no such command" name=flushal`)
	assert.NotContains(t, log, "name=keys")
	assert.NotContains(t, log, "sesame")
}

func TestAStartUpErrorGoesToTheLogFileToo(t *testing.T) {
	for reason, args := range map[string][]string{
		"dump.rdb":                     nil,
		"no-such: unknown directive":   {"--no-such", "1"},
		"daemonize: values other than": {"--daemonize", "yes"},
		"tls-cert-file":                {"--tls-port", "1"},
	} {
		options := harness.BitloomOptions(t, append(args, "--logfile", "log")...)
		options.Dir = t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(options.Dir, "dump.rdb"), []byte("no snapshot at all"), 0o600))
		server, err := harness.Launch(options)
		require.NoError(t, err)
		output, err := server.Wait()
		require.Error(t, err)
		assert.Contains(t, output, reason)
		assert.Regexp(t, "level=ERROR .*"+reason, read(t, options.Dir, "log"))
	}
}

func TestResetStatClearsTheCounters(t *testing.T) {
	client := harness.Bitloom(t).Connect(t, harness.RESP2)
	for range 20 {
		client.Do("PING")
	}
	assert.Regexp(t, `total_commands_processed:\d\d\r`, client.Do("INFO", "stats").Text)
	assert.Equal(t, "OK", client.Do("CONFIG", "RESETSTAT").Text)
	assert.Regexp(t, `total_commands_processed:\d\r`, client.Do("INFO", "stats").Text)
}
