package harness

import (
	"errors"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var buildDir string

// Main is the TestMain of every package that calls Bitloom. It owns the executable's directory.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "bitloom-build-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// Bitloom starts a server for one test, which fails unless the server later exits cleanly.
// The environment variable BITLOOM_BINARY names an executable to test in place of a fresh build.
func Bitloom(tb testing.TB, args ...string) *Process {
	tb.Helper()
	return startForTest(tb, BitloomOptions(tb, args...))
}

// BitloomOptions is for tests that decide themselves how the server starts and ends.
func BitloomOptions(tb testing.TB, args ...string) Options {
	tb.Helper()
	path, err := bitloomPath()
	require.NoError(tb, err)
	// The race detector otherwise sleeps for a second at every exit.
	return Options{Path: path, Args: args, Env: []string{"GORACE=atexit_sleep_ms=0"}}
}

// Redis starts the redis-server on PATH for one test, which fails unless that is Redis 8.8.
func Redis(tb testing.TB, args ...string) *Process {
	tb.Helper()
	version, err := exec.Command("redis-server", "--version").Output()
	require.NoError(tb, err, "this test needs Redis 8.8")
	require.Contains(tb, string(version), "Redis server v=8.8.", "this test needs Redis 8.8")
	return startForTest(tb, Options{Path: "redis-server", Args: args})
}

// RedisBloom is Redis with the module that the environment variable REDISBLOOM_MODULE names.
func RedisBloom(tb testing.TB, args ...string) *Process {
	tb.Helper()
	module := os.Getenv("REDISBLOOM_MODULE")
	require.NotEmpty(tb, module, "set REDISBLOOM_MODULE to the absolute path of redisbloom.so")
	return Redis(tb, append([]string{"--loadmodule", module}, args...)...)
}

func startForTest(tb testing.TB, o Options) *Process {
	tb.Helper()
	p, err := Start(o)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, p.Stop()) })
	return p
}

var bitloomPath = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("BITLOOM_BINARY"); path != "" {
		return path, nil
	}
	if buildDir == "" {
		return "", errors.New("TestMain must call harness.Main")
	}
	if err := dependOnSources(); err != nil {
		return "", err
	}
	return Build(buildDir)
})

// dependOnSources lists the server's source directories. The go command keys its test cache on what
// a test opens, and would otherwise report an old pass for a server that has changed.
func dependOnSources() error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	for _, dir := range []string{"cmd", "internal", "pkg"} {
		visit := func(_ string, _ fs.DirEntry, err error) error { return err }
		if err := filepath.WalkDir(filepath.Join(root, dir), visit); err != nil {
			return err
		}
	}
	return nil
}
