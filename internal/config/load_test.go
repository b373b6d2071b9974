package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noEnv(string) string { return "" }

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o640))
	return path
}

func confFile(t *testing.T, text string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "redis.conf"), text)
}

func mustLoad(t *testing.T, args ...string) *Settings {
	t.Helper()
	s, _, err := Load(args, noEnv, nil)
	require.NoError(t, err)
	return s
}

func loadError(t *testing.T, args ...string) string {
	t.Helper()
	_, _, err := Load(args, noEnv, nil)
	require.Error(t, err, "%q", args)
	return err.Error()
}

func TestTheStockFileLoads(t *testing.T) {
	s, ignored, err := Load([]string{"testdata/stock.conf", "--loadmodule", "/lib/redisbloom.so"}, noEnv, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"127.0.0.1", "-::1"}, s.Bind)
	assert.Equal(t, OutputLimit{256 << 20, 64 << 20, 60}, s.ReplicaOutput)
	assert.Subset(t, ignored, []string{"hz", "loadmodule"})
	assert.NotContains(t, ignored, "port")
}

func TestEverySpellingOfAFileReadsTheSame(t *testing.T) {
	const plain = "# it's a comment\nmaxmemory 2mb\nrequirepass \"a b\"\nhash-max-listpack-entries 7\n"
	for name, text := range map[string]string{
		"plain":         plain,
		"CRLF":          strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-8 mark":    "\xef\xbb\xbf" + plain,
		"UTF-16":        "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"case and tabs": "\t # indented\n\n MaxMemory\t2MB \nREQUIREPASS 'a b'\nHash-Max-Ziplist-Entries\t\t\"7\"",
		"escapes":       "maxmemory 2097152\nrequirepass \"a\\x20b\"\nhash-max-listpack-entries 1\nhash-max-ziplist-entries 7\n",
	} {
		s := mustLoad(t, confFile(t, text))
		assert.Equal(t, []any{2 << 20, "a b", 7}, []any{s.MaxMemory, s.RequirePass, s.HashMaxListpackEntries}, name)
	}
}

func TestOptionsReadAsForRedisServer(t *testing.T) {
	s := mustLoad(t, "--save", "--port 7000", "--save", "900", "1", "--save", "60 5", "--save", "", "--appendonly no",
		"--requirepass", "--a b", "--bind", "127.0.0.1", "-::1", "--rename-command", "FLUSHALL", "",
		"--rename-command KEYS k", "--client-output-buffer-limit", "pubsub 1k 1kb 5", "--save")
	assert.Equal(t, 7000, s.Port)
	assert.Equal(t, "--a b", s.RequirePass)
	assert.Equal(t, []string{"127.0.0.1", "-::1"}, s.Bind)
	assert.Equal(t, map[string]string{"flushall": "", "keys": "k"}, s.RenamedCommands)
	assert.Equal(t, OutputLimit{1000, 1024, 5}, s.PubSubOutput)
}

func TestLaterSourcesWin(t *testing.T) {
	env := map[string]string{argsVariable: `--timeout 3 --maxclients "3"`, trustVariable: "yes"}
	file := confFile(t, "databases 1\nport 1\ntimeout 1\nmaxclients 1\ndaemonize yes\n")
	options := []string{"--maxclients", "4", "--daemonize", "no"}
	for _, args := range [][]string{append([]string{file, "-"}, options...), append(append([]string{file}, options...), "-")} {
		s, _, err := Load(args, func(name string) string { return env[name] }, strings.NewReader("port 2\ntimeout 2"))
		require.NoError(t, err)
		assert.Equal(t, []any{1, 2, 3, 4, true}, []any{s.Databases, s.Port, s.Timeout, s.MaxClients, s.TrustPrivateNetworks})
	}
}

func TestIncludesAreReadInPlaceAndInOrder(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir+"/a.inc", "port 2\ntimeout 2\nmaxclients 2")
	writeFile(t, dir+"/b.inc", "timeout 3\nmaxclients 3")
	s := mustLoad(t, confFile(t, "port 1\ndir "+dir+"\ninclude a.inc\ninclude *.inc\ninclude none*\nmaxclients 4"))
	assert.Equal(t, []int{2, 3, 4}, []int{s.Port, s.Timeout, s.MaxClients})

	writeFile(t, dir+"/a.inc", "include b.inc")
	writeFile(t, dir+"/b.inc", "\ninclude a.inc")
	assert.Contains(t, loadError(t, "--dir", dir, "--include", "a.inc"), "b.inc:2: include: "+dir+"/a.inc includes itself")
}

func TestABadLineIsReportedWithItsPlaceAndReason(t *testing.T) {
	for line, reason := range map[string]string{
		"maxmemmory 1":                      "maxmemmory: unknown directive",
		"maxmemory-clients 5%":              `maxmemory-clients: values other than "0" are not supported`,
		"port 70000":                        "port: argument must be between 0 and 65535",
		"port 1 # comment":                  "port: takes one value",
		"bind ::1 # comment":                "bind: a comment needs its own line",
		"port":                              "port: needs a value",
		"hz many":                           "hz: argument couldn't be parsed",
		"maxmemory 99999999999gb":           "maxmemory: argument must be a memory value",
		"unixsocketperm 800":                "unixsocketperm: argument must be an octal",
		"logfile \"a":                       "unbalanced quotes",
		"dir /no/such":                      "dir: stat /no/such",
		"include /no/such":                  "include: open /no/such",
		"include /dev/zero":                 "include: /dev/zero: too large",
		"slaveof primary port":              `slaveof: Invalid master port`,
		"daemonize yes":                     "daemonize: values other than",
		"dbfilename ../dump.rdb":            "dbfilename: can't be a path",
		"save 60":                           "save: Invalid save parameters",
		"loadmodule /redisbloom/rejson.so":  "loadmodule: only RedisBloom",
		"loadmodule redisbloom.so CAPACITY": "loadmodule: RedisBloom's arguments are",
		"notify-keyspace-events KS":         "notify-keyspace-events: the letters S, T, I and V are not supported",
		`tls-protocols "TLSv1.1 TLSv1.3"`:   "tls-protocols: argument must be neighbours",
	} {
		assert.Contains(t, loadError(t, confFile(t, "# first\n"+line)), "redis.conf:2: "+reason)
	}
}

func TestNoErrorShowsAPassword(t *testing.T) {
	for _, line := range []string{
		"requirepass hunter2 hunter2", `requirepass "hunter2`, "requirepass=hunter2", "requirepass=hunter2 x",
		`requirepass"hunter2"`, "hunter2", "requirepas hunter2", "sentinel auth-pass m hunter2", "tls-key-file-pass hunter2",
		"rename-command CONFIG hunter2 x", "port hunter2",
	} {
		assert.NotContains(t, loadError(t, confFile(t, line)), "hunter2")
		assert.NotContains(t, loadError(t, "--"+line), "hunter2")
	}
	assert.True(t, IsSecret("RequirePass"))
	assert.True(t, IsSecret("primaryauth"))
	assert.False(t, IsSecret("port"))
}

func FuzzAQuotedValueReadsBack(f *testing.F) {
	for _, seed := range []string{"", "plain", "a b", `"'\`, "it's", "#", "\r\n\x00\xff", "é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		l := newLoader(Default())
		require.NoError(t, l.loadText("text", strings.NewReader("requirepass "+quote(value))))
		assert.Equal(t, value, l.s.RequirePass)
	})
}

func FuzzAFileIsRefusedOrRewritesToTheSettingsInForce(f *testing.F) {
	for i, r := range rows {
		f.Add(Default().line(&rows[i])+"\r\n# note\nsave 1 2\nuser a on\nrename-command a ''", uint8(i), r.initial)
	}
	f.Fuzz(func(t *testing.T, file string, row uint8, value string) {
		lines, s := splitLines(file), Default()
		if slices.ContainsFunc(lines, func(line string) bool {
			words, _ := splitLine(line)
			return len(words) > 0 && newDirective("", words).name == "include"
		}) {
			return // it would read this machine's files
		}
		l := newLoader(s)
		if err := l.loadLines("file", lines); err != nil || len(l.refusals) > 0 {
			require.ErrorContains(t, errors.Join(append(slices.Collect(maps.Values(l.refusals)), err)...), "file:")
			return
		}
		live := NewLive(s)
		_, _ = live.Set(rows[int(row)%len(rows)].name, value) // a refusal must change nothing
		rewritten, err := live.Get().updated(lines)
		require.NoError(t, err)
		differing, err := live.Get().differences(splitLines(strings.Join(rewritten, "\n")))
		require.NoError(t, err, "%q", rewritten)
		require.Empty(t, differing, "%q", rewritten)
	})
}

func TestRetiredDirectivesAndThoseOfNewerRedisAreReadPast(t *testing.T) {
	for _, line := range []string{
		"list-max-ziplist-entries 512", "list-max-ziplist-value 64", "lua-replicate-commands yes",
		"lazyexpire-nested-arbitrary-keys no", "cluster-slot-migration-max-archived-tasks 9",
		"backupdirname backups", "backup-sealed-ttl 60", "hash-min-template-entries 4",
		"hash-rdb-load-template-disassembly-threshold 2", "search-_numeric-compress no", `ts-compaction-policy ""`,
	} {
		_, ignored, err := Load([]string{confFile(t, line)}, noEnv, nil)
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(line)[:1], ignored)
	}
	assert.Contains(t, loadError(t, "--preload-file", "rdb:/backup.rdb"), "copy the snapshot")
	assert.Contains(t, loadError(t, "--tls-expected-peer-name", "primary"), "not supported")
}
