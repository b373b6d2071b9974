package harness

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// A Cgroup limits the memory of the processes in it, with no swap.
type Cgroup struct {
	dir    string
	events string // the file that counts the kernel's kills
}

// NewCgroup makes one inside that of this process, or inside BITLOOM_CGROUP.
func NewCgroup(limit int) (Cgroup, error) {
	parent, err := parentCgroup()
	if err != nil {
		return Cgroup{}, err
	}
	dir, err := os.MkdirTemp(parent, "bitloom-")
	if err != nil {
		return Cgroup{}, err
	}
	limitFile, swapFile, events := "memory.max", "memory.swap.max", "memory.events"
	if _, err := os.Stat(filepath.Join(dir, limitFile)); err != nil {
		limitFile, swapFile, events = "memory.limit_in_bytes", "memory.swappiness", "memory.oom_control"
	}
	g := Cgroup{dir, filepath.Join(dir, events)}
	err = errors.Join(os.WriteFile(filepath.Join(dir, limitFile), []byte(strconv.Itoa(limit)), 0), os.WriteFile(filepath.Join(dir, swapFile), []byte("0"), 0))
	if err != nil {
		return Cgroup{}, errors.Join(err, g.Remove())
	}
	return g, nil
}

func parentCgroup() (string, error) {
	if dir := os.Getenv("BITLOOM_CGROUP"); dir != "" {
		return dir, nil
	}
	own, err := os.ReadFile("/proc/self/cgroup")
	if v1 := regexp.MustCompile(`(?m)^\d+:memory:(.*)$`).FindSubmatch(own); v1 != nil {
		return "/sys/fs/cgroup/memory" + string(v1[1]), nil
	}
	if v2 := regexp.MustCompile(`(?m)^0::(.*)$`).FindSubmatch(own); v2 != nil {
		return "/sys/fs/cgroup" + string(v2[1]), nil
	}
	return "", errors.Join(errors.New("this process is in no memory cgroup"), err)
}

// Remove needs the processes to have ended.
func (g Cgroup) Remove() error { return os.Remove(g.dir) }

// Prefix is the command that enters the cgroup and then becomes its arguments.
func (g Cgroup) Prefix() []string {
	return []string{"sh", "-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, g.dir}
}

// Kills returns how many processes the kernel has killed for lack of memory.
func (g Cgroup) Kills() (int, error) {
	events, err := os.ReadFile(g.events)
	count := regexp.MustCompile(`(?m)^oom_kill (\d+)$`).FindSubmatch(events)
	if count == nil {
		return 0, errors.Join(errors.New("the cgroup does not count kills"), err)
	}
	return strconv.Atoi(string(count[1]))
}
