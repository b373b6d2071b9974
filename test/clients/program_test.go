//go:build clients

package clients

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// A program is an outside command. The tests with this build tag fail if theirs is not installed;
// .ci/install installs them all.
type program struct {
	argv  []string
	env   []string // added to this process's environment
	input string
}

// output runs the program to a successful end and returns what it printed.
func (p program) output(t *testing.T) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer cancel()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, p.argv[0], p.argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), p.env...), strings.NewReader(p.input), &complaints
	cmd.WaitDelay = harness.Patience
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, output, &complaints)
	return string(output)
}

// mustAll sends the commands, which are split at spaces, and fails the test if any is refused.
func mustAll(t *testing.T, client *harness.Client, commands ...string) {
	t.Helper()
	for _, command := range commands {
		require.NoError(t, client.Do(strings.Fields(command)...).Err(), command)
	}
}
