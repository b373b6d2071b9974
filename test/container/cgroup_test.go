//go:build cgroup

package container

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A cgroup limits the memory of the processes in it, with no swap.
type cgroup struct {
	dir    string
	events string // the file that counts the kernel's kills
}

func newCgroup(t *testing.T, limit int) cgroup {
	t.Helper()
	dir, err := os.MkdirTemp(parentCgroup(t), "bitloom-") //nolint:usetesting // a cgroup, not a temporary folder
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.Remove(dir)) })
	limitFile, swapFile, events := "memory.max", "memory.swap.max", "memory.events"
	if _, err := os.Stat(filepath.Join(dir, limitFile)); err != nil {
		limitFile, swapFile, events = "memory.limit_in_bytes", "memory.swappiness", "memory.oom_control"
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, limitFile), []byte(strconv.Itoa(limit)), 0))
	require.NoError(t, os.WriteFile(filepath.Join(dir, swapFile), []byte("0"), 0))
	return cgroup{dir, filepath.Join(dir, events)}
}

func parentCgroup(t *testing.T) string {
	t.Helper()
	if dir := os.Getenv("BITLOOM_CGROUP"); dir != "" {
		return dir
	}
	own, err := os.ReadFile("/proc/self/cgroup")
	require.NoError(t, err)
	if v1 := regexp.MustCompile(`(?m)^\d+:memory:(.*)$`).FindSubmatch(own); v1 != nil {
		return "/sys/fs/cgroup/memory" + string(v1[1])
	}
	v2 := regexp.MustCompile(`(?m)^0::(.*)$`).FindSubmatch(own)
	require.NotNil(t, v2, "this process is in no memory cgroup")
	return "/sys/fs/cgroup" + string(v2[1])
}

// prefix is the command that enters the cgroup and then becomes its arguments.
func (g cgroup) prefix() []string {
	return []string{"sh", "-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, g.dir}
}

func (g cgroup) kills(t *testing.T) string {
	t.Helper()
	events, err := os.ReadFile(g.events)
	require.NoError(t, err)
	count := regexp.MustCompile(`(?m)^oom_kill (\d+)$`).FindSubmatch(events)
	require.NotNil(t, count)
	return string(count[1])
}
