package config

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A container is what a user gives an image. In all of it, $ stands for the root directory.
type container struct {
	env     string            // NAME=value, separated by semicolons
	files   map[string]string // a name that ends in a slash is a directory
	command string
}

func (c container) load(t *testing.T) (s *Settings, root string, err error) {
	t.Helper()
	root, err = filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	expand := strings.NewReplacer("$", root).Replace
	require.NoError(t, os.Mkdir(root+"/data", 0o700))
	t.Chdir(root + "/data")
	for name, text := range c.files {
		require.NoError(t, os.MkdirAll(filepath.Dir(root+name), 0o700))
		if !strings.HasSuffix(name, "/") {
			writeFile(t, root+name, expand(text))
		}
	}
	env := map[string]string{rootVariable: root}
	for pair := range strings.SplitSeq(expand(c.env), ";") {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	s, _, err = Load(strings.Fields(expand(c.command)), func(name string) string { return env[name] }, nil)
	return s, root, err
}

type files = map[string]string

const bitnamiEtc = "/opt/bitnami/redis/mounted-etc/"

func TestWhatOtherImagesTakeGivesTheSettingsOfTheseOptions(t *testing.T) {
	for _, c := range []struct {
		container
		want string // directives, separated by semicolons
	}{
		{container{env: `REDIS_PASSWORD=a "b #c`}, `requirepass 'a "b #c'`},
		{container{env: "VALKEY_PASSWORD=x;REDIS_PASSWORD="}, "requirepass x"},
		{container{env: "REDIS_PASSWORD=y;REDIS_PASSWORD_FILE=$/secret", files: files{"/secret": "x\r\n"}}, "requirepass x"},
		{container{env: "REDIS_PASSWORD=y", command: "--requirepass x"}, "requirepass x"},
		{container{env: "REDIS_ACLFILE=/users;ALLOW_EMPTY_PASSWORD=no"}, "aclfile /users"},
		{container{env: "ALLOW_EMPTY_PASSWORD=True"}, "protected-mode no"},
		{container{env: `REDIS_DISABLE_COMMANDS="FLUSHDB, CONFIG"`}, `rename-command flushdb "";rename-command config ""`},
		{container{env: "REDIS_PORT_NUMBER=7000;REDIS_ALLOW_REMOTE_CONNECTIONS=no"}, "port 7000;bind 127.0.0.1 -::1"},
		{container{env: "REDIS_AOF_ENABLED=no;REDIS_RDB_POLICY=900#1 60#5"}, "appendonly no;save 900 1 60 5"},
		{container{env: "REDIS_RDB_POLICY=900#1", command: "--save 60 5"}, "save 60 5"},
		{container{env: "REDIS_RDB_POLICY_DISABLED=yes"}, `appendonly yes;save ""`},
		{container{env: `REDIS_EXTRA_FLAGS=--save "" --timeout 5`}, `appendonly yes;save "";timeout 5`},
		{container{env: `VALKEY_EXTRA_FLAGS=--save "" --requirepass x`}, `save "";requirepass x`},
		{container{env: "REDISBLOOM_ARGS=ERROR_RATE 0.001"}, "bf-error-rate 0.001"},
		{container{env: "REDIS_TLS_ENABLED=yes;REDIS_TLS_CERT_FILE=c;REDIS_TLS_KEY_FILE=k;REDIS_TLS_CA_FILE=a;REDIS_TLS_CA_DIR=d"},
			"port 0;tls-port 6379;tls-cert-file c;tls-key-file k;tls-ca-cert-file a"},
		{container{env: "REDIS_TLS_ENABLED=1;REDIS_TLS_PORT_NUMBER=6380;REDIS_TLS_CA_DIR=d;REDIS_TLS_AUTH_CLIENTS=no;REDIS_REPLICATION_MODE=master"},
			"tls-port 6380;tls-ca-cert-dir d;tls-auth-clients no;tls-replication yes"},
		{container{env: "REDIS_REPLICATION_MODE=master;REDIS_PASSWORD=x"}, "requirepass x;masterauth x"},
		{container{env: "REDIS_REPLICATION_MODE=slave;REDIS_MASTER_HOST=p;REDIS_MASTER_PASSWORD=x;REDIS_REPLICA_IP=r;REDIS_REPLICA_PORT=1"},
			"replicaof p 6379;masterauth x;replica-announce-ip r;replica-announce-port 1"},
		{container{env: "VALKEY_REPLICATION_MODE=replica;VALKEY_PRIMARY_HOST=p;VALKEY_PRIMARY_PORT_NUMBER=7;VALKEY_PRIMARY_PASSWORD=x"},
			"replicaof p 7;masterauth x"},

		// Kubernetes sets these for services, and applications set the second lot for their clients.
		{container{env: "REDIS_PORT=tcp://10.0.0.1:6379;REDIS_REPLICA_PORT=tcp://10.0.0.2:6379;REDIS_TLS_PORT=tcp://10.0.0.3:6380;" +
			"REDIS_REPLICATION_MODE=master;REDIS_TLS_ENABLED=yes"}, "port 0;tls-port 6379;tls-replication yes"},
		{container{env: "REDIS_PORT=6380;REDIS_MASTER_HOST=p;REDIS_SENTINEL_HOST=s"}, ""},
		{container{env: rootVariable + "=;REDIS_PASSWORD=x;REDIS_DATA_DIR=$/other"}, ""},

		{container{env: "REDIS_DATA_DIR=$/new/dir"}, "dir $/new/dir"},
		{container{env: "REDIS_DATA_DIR=$/data/", files: files{"/data/dump.rdb": ""}}, ""},
		{container{env: "REDIS_DATA_DIR=$/new", files: files{"/data/dump.rdb": ""}, command: "--dir $/new"}, "dir $/new"},
		{container{files: files{"/bitnami/": ""}}, "dir $/bitnami/redis/data"},
		{container{files: files{"/bitnami/valkey/data/": ""}}, "dir $/bitnami/valkey/data"},
		{container{files: files{"/redis-stack.conf": "requirepass x\ndaemonize yes\ndir $"}}, "requirepass x"},
		{container{env: "REDIS_DATA_DIR=$/new", files: files{"/redis-stack.conf": "dir $"}}, "dir $/new"},
		{container{files: files{"/redis-stack.conf": "timeout 1", "/data/own.conf": "port 1"}, command: "own.conf"}, "port 1"},
		{container{env: "REDIS_PASSWORD=x;REDIS_DISABLE_COMMANDS=KEYS", files: files{
			"/bitnami/redis/data/":        "",
			bitnamiEtc + "redis.conf":     "daemonize yes\nport 1\ntimeout 1\nrename-command KEYS ''",
			bitnamiEtc + "overrides.conf": "timeout 2\nsave ''",
		}}, "dir $/bitnami/redis/data;requirepass x;rename-command keys '';port 1;timeout 2;save '';appendonly yes"},
		{container{env: "VALKEY_OVERRIDES_FILE=$/more", files: files{"/more": "timeout 2"}}, "timeout 2"},
	} {
		got, root, err := c.load(t)
		require.NoError(t, err, c.container)
		want := mustLoad(t, confFile(t, strings.NewReplacer(";", "\n", "$", root).Replace(c.want)))
		assert.Equal(t, maps.Collect(want.All), maps.Collect(got.All), c.container)
		assert.Equal(t, want.RenamedCommands, got.RenamedCommands, c.container)
	}
}

func TestWhatCannotBeHonouredIsRefusedByName(t *testing.T) {
	for reason, c := range map[string]container{
		"REDIS_PASSWORD_FILE: user":                  {env: "REDIS_PASSWORD_FILE=$/missing"},
		"secret is empty":                            {env: "REDIS_PASSWORD_FILE=$/secret", files: files{"/secret": "\n"}},
		"REDIS_PASSWORD and VALKEY_PASSWORD differ":  {env: "REDIS_PASSWORD=hunter2;VALKEY_PASSWORD=hunter22"},
		"ALLOW_EMPTY_PASSWORD forbids":               {env: "ALLOW_EMPTY_PASSWORD=no"},
		"REDIS_TLS_ENABLED: must be yes or no":       {env: "REDIS_TLS_ENABLED=hunter2"},
		"REDIS_TLS_KEY_FILE_PASS: tls-key-file-pass": {env: "REDIS_TLS_ENABLED=yes;REDIS_TLS_KEY_FILE_PASS=hunter2"},
		"REDIS_PORT_NUMBER: port:":                   {env: "REDIS_PORT_NUMBER=hunter2"},
		"REDIS_RDB_POLICY: save:":                    {env: "REDIS_RDB_POLICY=900"},
		"REDIS_REPLICATION_MODE: must be":            {env: "REDIS_REPLICATION_MODE=follower"},
		"a replica needs REDIS_MASTER_HOST":          {env: "REDIS_REPLICATION_MODE=replica"},
		"REDIS_SENTINEL_HOST:":                       {env: "REDIS_REPLICATION_MODE=replica;REDIS_MASTER_HOST=p;REDIS_SENTINEL_HOST=s"},
		"REDIS_NODES:":                               {env: "REDIS_NODES=a b c"},
		"REDIS_EXTRA_FLAGS: unbalanced":              {env: `REDIS_EXTRA_FLAGS=--requirepass "hunter2`},
		"REDIS_OVERRIDES_FILE: include:":             {env: "REDIS_OVERRIDES_FILE=$/missing"},
		"redis-stack.conf: is a directory":           {files: files{"/redis-stack.conf/": ""}},
		"set REDIS_DATA_DIR":                         {files: files{"/bitnami/redis/": "", "/bitnami/valkey/": ""}},
		"choose one with --dir":                      {files: files{"/bitnami/redis/": "", "/data/appendonlydir/": ""}},
	} {
		_, _, err := c.load(t)
		require.ErrorContains(t, err, reason)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestRewriteKeepsAVariablesPasswordOutOfTheFile(t *testing.T) {
	s, root, err := container{env: "REDIS_PASSWORD=hunter2", files: files{"/redis-stack.conf": "port 1\n"}}.load(t)
	require.NoError(t, err)
	live := NewLive(s)
	mustSet(t, live, "timeout", "5")
	require.NoError(t, live.Rewrite())
	text, err := readFile(root + "/redis-stack.conf")
	require.NoError(t, err)
	assert.Equal(t, "port 1\n"+rewriteHeading+"\ntimeout 5\n", text)
}
