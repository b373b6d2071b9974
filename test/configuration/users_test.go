package configuration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const openDefault = "user default on nopass sanitize-payload ~* &* +@all"

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func fileOf(t *testing.T, text string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "users"), text)
}

func run(t *testing.T, client *harness.Client, lines ...string) {
	t.Helper()
	for _, line := range lines {
		require.NoError(t, client.Do(strings.Fields(line)...).Err(), line)
	}
}

func usersOf(client *harness.Client) []string { return client.Do("ACL", "LIST").Texts() }

func TestAnACLFileIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const plain = "user a on nopass ~k* +get (+set %W~w)\nuser b\n"
	path := fileOf(t, plain)
	client := harness.Bitloom(t, "--aclfile", path).Connect(t, harness.RESP2)
	for name, text := range map[string]string{
		"plain":    plain,
		"Windows":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":   "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"by hand":  "\n# it's a comment\n\tUSER  a\tON nopass ~k* +GET ( +set  %w~w ) \n \t\nuser b",
		"reversed": "user b\ruser a on nopass ~k* +get (+set %W~w)",
	} {
		write(t, path, text)
		run(t, client, "ACL SETUSER a reset", "ACL SETUSER c", "ACL LOAD")
		assert.Equal(t, []string{
			"user a on nopass sanitize-payload ~k* resetchannels -@all +get (%W~w resetchannels -@all +set)",
			"user b off sanitize-payload resetchannels -@all", openDefault,
		}, usersOf(client), name)
	}
}

func TestAFaultyACLFileChangesNothingAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	path := fileOf(t, "user a on >it's\"")
	client := harness.Bitloom(t, "--aclfile", path).Connect(t, harness.RESP2)
	before := usersOf(client)
	for line, reason := range map[string]string{
		"user c on >open sesame": "user: rule 3: Syntax error",
		"user c <sesame":         "user: rule 1: The password you are trying to remove",
		"user c on (+get sesame": "user: rule 2: Unmatched parenthesis",
		"user c +gte":            "user: rule 1, '+gte': Unknown command",
		"user b":                 "Duplicate user 'b' found",
		">sesame":                "expected the word user",
	} {
		write(t, path, "user b on\n"+line)
		reply := client.Do("ACL", "LOAD").Text
		assert.Contains(t, reply, path+":2: "+reason)
		assert.NotContains(t, reply, "sesame")
	}
	assert.Equal(t, before, usersOf(client))
	run(t, client, `AUTH a it's"`)
}

func TestFaultyUsersStopStartUp(t *testing.T) {
	t.Parallel()
	for options, reason := range map[string]string{
		"--user a >open sesame":                     "user: rule 2: Syntax error",
		"--user a --user a":                         "Duplicate user 'a'",
		"--aclfile nosuch":                          "no such file",
		"--user a --aclfile " + fileOf(t, ""):       "cannot be used together",
		"--aclfile " + fileOf(t, "user a +@nosuch"): "users:1: user: rule 1, '+@nosuch'",
	} {
		server, err := harness.Launch(harness.BitloomOptions(t, strings.Fields(options)...))
		require.NoError(t, err)
		output, err := server.Wait()
		require.Error(t, err)
		assert.Contains(t, output, reason)
		assert.NotContains(t, output, "sesame")
		_ = server.Stop() // which only removes its directory
	}
}

func TestSavedUsersLoadAsTheyWere(t *testing.T) {
	t.Parallel()
	server := harness.Bitloom(t, "--aclfile", fileOf(t, ""), "--requirepass", "sesame")
	client, gone := server.Connect(t, harness.RESP2), server.Connect(t, harness.RESP2)
	require.Error(t, client.Do("PING").Err(), "a file without a default user must not undo requirepass")
	run(t, client, "AUTH sesame", `ACL SETUSER a on >p %RW~* ~"x &' +@all -@admin +acl (~a)b +select|1) ()`, "ACL SAVE")
	saved := usersOf(client)
	run(t, client, "ACL SETUSER gone on nopass +ping", "CONFIG SET acl-pubsub-default allchannels")
	run(t, gone, "AUTH gone x")
	run(t, client, "AUTH a p", "ACL LOAD")
	assert.Equal(t, saved, usersOf(client))
	_, err := gone.Conn.Do("PING")
	assert.Error(t, err)
}
