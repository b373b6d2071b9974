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
  Servers take turns for some rounds and the median counts; the slowest rows (30 days that are not all dense, those
  of 10 M keys or more) have one round, and those without pipelining on 32 connections three times the usual number.
  A latency is a round's median, unless it says otherwise.
  Memory is the growth of the resident set, taken once, a second after loading.
- Mixed traffic: 32 connections, and every command counts, MULTI and EXEC too. A login is SETBIT on the day's bitmap,
  SETBIT on the user's sign-in key, PFADD, EXPIRE, BF.EXISTS and HINCRBY.
- Persistence: "everysec" is the append-only log, synced every second, with automatic rewrites off. Snapshot rows have
  all cores. Loading is from the start of the process to the first command served,
  with the file in the page cache. During BGSAVE, 8 clients each send 16 random SETBITs and rest a millisecond, over
  and over; extra memory is the peak growth of the summed Pss of the server and its children.
- Ratio: against the best peer; how many times as fast, or for a size the share used. Per CPU second: the
  same for work done in a second of the server's CPU time. In brackets: commands per second of the server's CPU time.
  †: the generator was over 90 % busy and may be the limit.
`

// runPrefix starts the line that says what a run measured, and on what machine.
const runPrefix = "- Commit "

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
	fmt.Fprintf(w, "%s%s: %s. %s (%s), %d cores, %.1f GiB, Linux %s. Rounds: %d.\n", runPrefix, b.commit, strings.Join(versions, "; "),
		procField("cpuinfo", "model name"), runtime.GOARCH, len(b.host.cores), float64(memoryBytes("MemTotal"))/(1<<30),
		strings.TrimSpace(string(kernel)), b.rounds)
	fmt.Fprint(w, method)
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
		text += " with RedisBloom " + strings.Replace(m[1], "999999", "(its main branch)", 1)
	}
	if c.name == "Bitloom" {
		text += " (" + strings.Join(append([]string{runtime.Version()}, c.options.Args...), " ") + ")"
	}
	return text, errors.Join(err, process.Stop())
}

// checkout names the commit of the working tree. Changes to anything but Markdown and the chart mark it as dirty.
func checkout() string {
	commit, err1 := exec.Command("git", "rev-parse", "--short", "HEAD").Output()
	changes, err2 := exec.Command("git", "status", "--porcelain", "--", ":/", ":/!*.md", ":/!"+chartFile).Output()
	switch {
	case errors.Join(err1, err2) != nil:
		return unknownCommit
	case len(changes) > 0:
		return strings.TrimSpace(string(commit)) + "-dirty"
	default:
		return strings.TrimSpace(string(commit))
	}
}

const unknownCommit = "unknown"
