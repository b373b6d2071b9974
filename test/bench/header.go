package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"github.com/bitloom/bitloom/test/harness"
)

const method = `- Method: loopback TCP, persistence off unless stated, fresh servers for each data set, the same seeded work for all,
  and their answers compared. The server has one core and the generator another, except in rows marked "all cores".
  Servers take turns for %d rounds and the median counts; the slowest rows (30 days that are not all dense, snapshots
  of 10 M keys) have one round, and those without pipelining on 32 connections three times the usual number.
  A latency is a round's median, unless it says otherwise.
  Memory is the growth of the resident set, taken once, a second after loading.
- Persistence: "everysec" is the append-only log, synced every second, with automatic rewrites off. Snapshot rows have
  all cores. Loading is from the start of the process to the first command served,
  with the file in the page cache. During BGSAVE, 8 clients each send 16 random SETBITs and rest a millisecond, over
  and over; extra memory is the peak growth of the summed Pss of the server and its children.
- Ratio: against the best peer; how many times as fast, or for a size the share used. Per CPU second: the
  same for work done in a second of the server's CPU time. In brackets: commands per second of the server's CPU time.
  †: the generator was over 90 %% busy and may be the limit.
`

func (b bench) printHeader(w io.Writer) error {
	var versions []string
	for _, c := range b.contenders {
		version, err := c.version()
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		versions = append(versions, version)
	}
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	fmt.Fprintf(w, "- Hardware: %s (%s), %d cores, %.1f GiB, Linux %s.\n", procField("cpuinfo", "model name"),
		runtime.GOARCH, len(b.host.cores), float64(memoryBytes("MemTotal"))/(1<<30), strings.TrimSpace(string(kernel)))
	fmt.Fprintf(w, "- Servers: %s.\n", strings.Join(versions, "; "))
	fmt.Fprintf(w, method, b.rounds)
	if *shrink != 1 {
		fmt.Fprintf(w, "- **Scale %g: sizes are not those that the rows name, and the goals do not apply.**\n", *shrink)
	}
	return nil
}

// version starts the server to ask it, which also finds a wrong path or flag early.
func (c contender) version() (string, error) {
	process, err := harness.Start(c.options)
	if err != nil {
		return "", err
	}
	var info harness.Reply
	err = (&server{Process: process}).withConn(func(conn *harness.Conn) (err error) {
		info, err = ask(conn, "INFO", "everything")
		return err
	})
	text := c.name
	if m := regexp.MustCompile(`(?i)\b` + c.name + `_version:(\S+)`).FindStringSubmatch(info.Text); m != nil {
		text += " " + m[1]
	}
	if m := regexp.MustCompile(`module:name=bf,ver=(\d+)`).FindStringSubmatch(info.Text); m != nil && c.options.Module != "" {
		text += " with RedisBloom " + m[1]
	}
	if c.name == "Bitloom" {
		text += " (" + strings.Join(append(checkout(), c.options.Args...), " ") + ")"
	}
	return text, errors.Join(err, process.Stop())
}

// checkout names the toolchain, and the commit if there is one.
func checkout() []string {
	commit, _ := exec.Command("git", "describe", "--always", "--dirty").Output()
	return append([]string{runtime.Version()}, strings.Fields(string(commit))...)
}
