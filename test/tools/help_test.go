package tools

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestHelpAndVersionNeedNoDashes(t *testing.T) {
	for _, c := range []struct {
		words []string
		want  string
	}{
		{[]string{"help"}, "\n  export "}, {[]string{"help", "import"}, "Usage: bitloom import"}, {[]string{"version"}, "Bitloom server v="},
	} {
		stdout, _, err := bitloom(t, c.words...)
		require.NoError(t, err)
		assert.Contains(t, stdout, c.want)
	}
}

func TestAMistypedSubcommandGetsASuggestion(t *testing.T) {
	for word, want := range map[string]string{
		"reprot": "did you mean bitloom report?", "Import": "did you mean bitloom import?", "vesrion": "did you mean bitloom version?",
		"frobnicate": "see bitloom help", "missing.conf": "no such file",
	} {
		_, stderr, err := bitloom(t, word)
		require.EqualError(t, err, "exit status 1")
		assert.Contains(t, stderr, want)
	}
}

func TestAConfigurationFileMayLookLikeAMistypedSubcommand(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), harness.BitloomOptions(t).Path, "reprot")
	cmd.Dir = filepath.Dir(saved(t, "reprot", "port nonsense\n"))
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "reprot:1")
}
