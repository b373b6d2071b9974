package configuration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/test/harness"
)

const entryPoint = "../../cmd/bitloom/docker-entrypoint.sh"

// standIns take the place of the programs that need root, and of the server. The user redis
// can read and write nothing unless WRITABLE is set. test/image runs the real programs.
var standIns = map[string]string{
	"id":    `echo "${AS_USER:-0}"`,
	"chown": `shift 2; for file; do echo "chown $(realpath --no-symlinks "$file")"; done`,
	// There may be no user redis, so "! -user redis" becomes a test that every file passes.
	"find": `for word; do shift; case $word in -user) word=-name;; redis) word=none;; esac; set -- "$@" "$word"; done
		exec /usr/bin/find "$@"`,
	"setpriv": `[ -z "${NO_CAPABILITIES:-}" ] || exit 1
		while [ "$1" != -- ]; do shift; done; shift
		case $1 in find | test) [ -n "${WRITABLE:-}" ] && exit; [ "$1" = test ] || echo denied; exit 1;; esac
		AS_USER=999 exec "$@"`,
	"redis-server": `echo "server as ${AS_USER:-0}:" "$@"`,
}

func TestTheEntryPointTakesOverOnlyAServersOwnFiles(t *testing.T) {
	script, err := filepath.Abs(entryPoint)
	require.NoError(t, err)
	programs := t.TempDir()
	require.NoError(t, os.Symlink(harness.BitloomOptions(t).Path, programs+"/bitloom"))
	for name, text := range standIns {
		require.NoError(t, os.WriteFile(programs+"/"+name, []byte("#!/bin/sh\n"+text), 0o700))
	}
	for _, c := range []struct{ files, env, command, want string }{
		{"data/dump.rdb data/appendonlydir/log data/lost+found/x", "", "redis-server",
			"chown /data; chown /data/dump.rdb; chown /data/appendonlydir; chown /data/appendonlydir/log; server as 999:"},
		{"data/dump.rdb data/notes.txt", "", "--port 1", "Leaving the owner of /data alone, because it also holds /data/notes.txt. " +
			"Let uid 999 write there, or run as its owner.; server as 999: --port 1"},
		{"data/dump.rdb", "WRITABLE=1", "", "server as 999:"},
		{"data/dump.rdb", "SKIP_FIX_PERMS=1", "", "server as 999:"},
		{"data/dump.rdb", "SKIP_DROP_PRIVS=1", "", "server as 0:"},
		{"data/dump.rdb", "AS_USER=1234", "", "server as 1234:"},
		{"data/dump.rdb", "NO_CAPABILITIES=1", "", "Running as root, because the container lacks the capabilities to change user.; server as 0:"},
		{"data/dump.rdb", "", "id -u", "0"},
		{"data/dump.rdb", "WRITABLE=1", "version", "Bitloom server v=" + server.Version},
		{"etc/own.conf", "", "../etc/own.conf", "chown /data; chown /etc; chown /etc/own.conf; server as 999: ../etc/own.conf"},
		{"etc/own.conf etc/passwd", "", "../etc/own.conf", "chown /data; server as 999: ../etc/own.conf"},
		{"bitnami/other", "REDIS_PASSWORD=x", "/opt/bitnami/scripts/redis/run.sh --port 1",
			"chown /data; chown /bitnami/redis/data; server as 999: --port 1"},
		{"", "REDIS_DATA_DIR=../stack", "redis-stack-server", "chown /data; chown /stack; server as 999:"},
	} {
		root := t.TempDir()
		require.NoError(t, os.Mkdir(root+"/data", 0o700))
		for name := range strings.FieldsSeq(c.files) {
			require.NoError(t, os.MkdirAll(filepath.Dir(root+"/"+name), 0o700))
			require.NoError(t, os.WriteFile(root+"/"+name, nil, 0o600))
		}
		run := exec.Command(script, strings.Fields(c.command)...)
		run.Dir = root + "/data"
		run.Env = append(strings.Fields(c.env), "PATH="+programs+":/usr/bin:/bin", "BITLOOM_IMAGE_ROOT="+root)
		output, err := run.CombinedOutput()
		require.NoError(t, err, "%s", output)
		lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(output), root, "")), "\n")
		assert.ElementsMatch(t, strings.Split(c.want, "; "), lines, c)
	}
}

func TestAVariablesPasswordLocksTheServerAndIsNotLogged(t *testing.T) {
	options := harness.BitloomOptions(t)
	options.Prefix = []string{entryPoint}
	options.Env = append(options.Env, "BITLOOM_IMAGE_ROOT="+t.TempDir(), "SKIP_DROP_PRIVS=1", "REDIS_PASSWORD=hunter2", "REDIS_PORT=tcp://10.0.0.1:6379")
	server, err := harness.Start(options)
	require.NoError(t, err)
	client := server.Connect(t, harness.RESP2)
	assert.Contains(t, client.Do("PING").Text, "NOAUTH")
	assert.Equal(t, "OK", client.Do("AUTH", "hunter2").Text)
	require.NoError(t, server.Stop())
	output, _ := server.Wait()
	assert.NotContains(t, output, "hunter2")
}
