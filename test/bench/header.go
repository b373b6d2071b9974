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

const method = `- Method: loopback TCP, persistence off, fresh servers for each row, the same seeded work for all, and their
  answers compared. The server has one core and the generator another, except in rows marked "all cores".
  Servers take turns for %d rounds and the median counts. A latency is a round's median, unless it says p99.
  Memory is the growth of the resident set, taken once, a second after loading.
- Ratio: against the best peer; how many times as fast, or for memory the share used. Per CPU second: the
  same for work done in a second of the server's CPU time. †: the generator was over 90 %% busy and may be the limit.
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
	fmt.Fprintln(w)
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
