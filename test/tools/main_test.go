// Package tools runs the subcommands as a user would, against a server of their own.
package tools

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A desk is a server and a client of it.
type desk struct {
	*harness.Client
	t    *testing.T
	addr string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	return deskOf(t, harness.Bitloom(t))
}

func deskOf(t *testing.T, server *harness.Process) desk {
	t.Helper()
	return desk{server.Connect(t, harness.RESP2), t, server.Addr}
}

func (d desk) must(args ...string) harness.Reply {
	d.t.Helper()
	reply := d.Do(args...)
	require.NoError(d.t, reply.Err())
	return reply
}

func bitloom(t *testing.T, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	options := harness.BitloomOptions(t)
	var out, complaints strings.Builder
	cmd := exec.CommandContext(ctx, options.Path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), append(os.Environ(), options.Env...), &out, &complaints
	err = cmd.Run()
	return out.String(), complaints.String(), err
}

// succeeds returns what a subcommand printed. Away from a terminal, it must draw no bar.
func (d desk) succeeds(args ...string) string {
	d.t.Helper()
	stdout, stderr, err := bitloom(d.t, append(args, "--url", "redis://"+d.addr)...)
	require.NoError(d.t, err, stderr)
	assert.Empty(d.t, stderr)
	return stdout
}

func (d desk) fails(complaint string, args ...string) {
	d.t.Helper()
	_, stderr, err := bitloom(d.t, append(args, "--url", "redis://"+d.addr)...)
	require.EqualError(d.t, err, "exit status 1", stderr)
	assert.Contains(d.t, stderr, complaint)
}

func TestHelpListsEverySubcommandAndEachHasItsOwn(t *testing.T) {
	overview, _, err := bitloom(t, "--help")
	require.NoError(t, err)
	for _, name := range []string{"archive", "restore", "report", "demo", "verify"} {
		assert.Contains(t, overview, "\n  "+name+" ")
		help, _, err := bitloom(t, name, "--help")
		require.NoError(t, err)
		assert.Contains(t, help, "Usage: bitloom "+name)
		assert.Contains(t, help, "--url URL")
	}
}

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) {
	d := newDesk(t)
	d.fails("--to is required", "archive", "--match", "*")
	d.fails("not defined: -force", "archive", "--force")
	d.fails("belongs to no option", "archive", "--match", "a", "b", "--to", "out")
	d.fails(`no bitmap matches "a*"`, "archive", "--match", "a*", "--to", "out")
	d.fails("a directory or file is required", "restore")
	d.fails("no such file", "restore", "missing")
	d.fails("has no .parquet files", "restore", ".")
}

func TestAPasswordIsUsedAndNeverPrinted(t *testing.T) {
	d := newDesk(t)
	d.must("SET", "day", "x")
	d.must("CONFIG", "SET", "requirepass", "sesame")
	for url, want := range map[string]string{
		"redis://:sesame@" + d.addr:          `"day": 4 ids`,
		"redis://:sesame2@" + d.addr:         "WRONGPASS",
		"redis://:sesame%zz@" + d.addr:       "--url must look like",
		"redis://:sesame/x@" + d.addr:        "--url must look like",
		"redis://:x@" + d.addr + "#sesame@y": "--url must look like",
		"sesame:x@" + d.addr:                 "--url must look like",
	} {
		stdout, stderr, _ := bitloom(t, "archive", "--match", "*", "--to", "out", "--url", url)
		assert.Contains(t, stdout+stderr, want)
		assert.NotContains(t, stdout+stderr, "sesame")
	}
	d.fails("address goes after --url", "restore", "redis://:sesame@"+d.addr)
}
