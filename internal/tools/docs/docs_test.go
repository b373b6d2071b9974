package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheGeneratedPagesAreCurrent(t *testing.T) {
	for name, data := range pages() {
		want, err := render(name, data)
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(docsDir, name))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run go generate ./internal/tools/docs")
	}
}

func TestEveryCommandHasASummary(t *testing.T) {
	for _, c := range commandTable().Entries() {
		assert.Regexp(t, `^[A-Z].*\.$`, c.Summary, c.FullName())
	}
}
