package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A host is the machine that everything runs on.
type host struct {
	cores []int // those that this process may use; at least two
}

func inspectHost() (host, error) {
	cores, err := allowedCores()
	if err == nil && len(cores) < 2 {
		err = fmt.Errorf("need two cores, have %d", len(cores))
	}
	return host{cores}, err
}

// divide pins this process, the generator, and returns the cores for a server.
func (h host) divide(allCores bool) ([]int, error) {
	server, generator := h.cores[:1], h.cores[len(h.cores)-1:]
	if allCores {
		server, generator = h.cores, h.cores
	}
	out, err := exec.Command("taskset", "-a", "-p", "-c", coreList(generator), strconv.Itoa(os.Getpid())).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("taskset: %w\n%s", err, out)
	}
	return server, nil
}

func pinnedTo(cores []int) []string { return []string{"taskset", "-c", coreList(cores)} }

func coreList(cores []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(cores), "[]"), " ", ",")
}

// cpuTime returns the user and system time of all a process's threads. The
// clock's id is what clock_getcpuclockid(3) makes; /proc counts only in ticks.
func cpuTime(pid int) (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|2), &t)
	return time.Duration(t.Nano()), err
}

// procField returns the value of a "name: value" line of a file in /proc.
func procField(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	if m := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(text); m != nil {
		return string(m[1])
	}
	return "unknown"
}

// memoryBytes returns a field of /proc/meminfo, or zero if it is unknown.
func memoryBytes(name string) int { return procBytes("meminfo", name) }

func procBytes(file, name string) int {
	kib, _ := strconv.Atoi(strings.TrimSuffix(procField(file, name), " kB"))
	return kib << 10
}

// familyBytes is the resident memory of a process and its children, with each
// page that they share counted once. The parent is read first: the other way
// round, a child that ended in between would have its share counted twice.
func familyBytes(pid int) (int, error) {
	total := procBytes(fmt.Sprint(pid, "/smaps_rollup"), "Pss")
	if total == 0 {
		return 0, fmt.Errorf("no Pss in /proc/%d/smaps_rollup", pid)
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for child := range strings.FieldsSeq(string(children)) {
		total += procBytes(child+"/smaps_rollup", "Pss")
	}
	return total, err
}
