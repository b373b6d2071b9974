// Package notices checks the script that collects the dependencies' licences for a release.
package notices

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLinkedModuleMustHaveALicence(t *testing.T) {
	script, err := filepath.Abs("../../cmd/bitloom/notices.sh")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"go.mod":     {Data: []byte("module app\ngo 1.26\nrequire example.com/lib v1.0.0\nreplace example.com/lib => ./lib\n")},
		"main.go":    {Data: []byte("package main\nimport _ \"example.com/lib\"\nfunc main() {}\n")},
		"lib/go.mod": {Data: []byte("module example.com/lib\n")},
		"lib/lib.go": {Data: []byte("package lib\n")},
		"lib/NOTICE": {Data: []byte("a notice\n")},
	}))
	collect := func() (string, error) {
		cmd := exec.Command(script, ".")
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		return string(output), err
	}

	output, err := collect()
	require.Error(t, err)
	assert.Contains(t, output, "example.com/lib v1.0.0 has no licence file")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "lib", "COPYING"), []byte("some terms\n"), 0o644))
	output, err = collect()
	require.NoError(t, err, output)
	for _, want := range []string{"The Go Authors", "example.com/lib v1.0.0: COPYING", "some terms", "a notice"} {
		assert.Contains(t, output, want)
	}
}
