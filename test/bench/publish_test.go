package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestThePageShowsThePublishedRunAndTheNextReplacesBoth(t *testing.T) {
	page, results := read(t, "../../"+pageFile), read(t, "../../"+resultsFile)
	assert.LessOrEqual(t, len(strings.Fields(page)), 2000)
	t.Chdir(t.TempDir())
	for _, name := range []string{pageFile, resultsFile} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	}
	require.NoError(t, os.WriteFile(pageFile, []byte(page), 0o644))
	markdown := strings.TrimPrefix(results, resultsPreface)

	require.NoError(t, publishTables(strings.NewReplacer("M/s", "G/s", "Hardware: ", "Hardware: other ").Replace(markdown)))
	for _, name := range []string{pageFile, resultsFile} {
		assert.Contains(t, read(t, name), "G/s")
		assert.Contains(t, read(t, name), "Hardware: other")
	}

	require.NoError(t, publishTables(markdown))
	assert.Equal(t, page, read(t, pageFile))
	assert.Equal(t, results, read(t, resultsFile))
}

func TestThePageNamesRealRowsAndAllOfTheCharts(t *testing.T) {
	rows := allRows(1)
	for _, name := range pageRows {
		assert.True(t, slices.ContainsFunc(rows, func(r row) bool { return r.name == name }), name)
	}
	for name := range headlines {
		assert.Contains(t, pageRows, name)
	}
}

func TestAPartialRunIsNotPublished(t *testing.T) {
	require.ErrorContains(t, checkPublishing(), "needs a whole run")
}
