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

const caption = "Bitloom against the better of Redis and Valkey (log scale)"

// copyPublished moves to a directory with a copy of the published files, and returns their contents.
func copyPublished(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{pageFile, resultsFile, chartFile} {
		files[name] = read(t, "../../"+name)
	}
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return files
}

// runAt is the Markdown of a run in which each of the named rows had the same figures.
func runAt(commit, figures string, names ...string) sheet {
	lines := []string{runPrefix + commit + ": some machine.", "| Work | Bitloom | Redis | Valkey | Ratio | Per CPU second | Goal | Verdict |"}
	for _, name := range names {
		lines = append(lines, "| "+name+" | "+figures+" |")
	}
	return parseSheet(strings.Join(lines, "\n"))
}

const swift = "7.77 G/s | 1.00 G/s | – | 7.77× | 7.00× | ≥ 2× | met"

func TestThePageAndTheChartShowThePublishedResults(t *testing.T) {
	files := copyPublished(t)
	assert.LessOrEqual(t, len(strings.Fields(files[pageFile])), 2000)
	empty := runAt("c0ffee0", swift)
	empty.runs = nil
	require.NoError(t, publish(empty, "c0ffee0", caption))
	for name, text := range files {
		assert.Equal(t, text, read(t, name), name)
	}
}

func TestAPartialRunReplacesOnlyItsRowsAndNamesItsCommit(t *testing.T) {
	before := parseSheet(copyPublished(t)[resultsFile])
	first := headlines[0].row
	require.NoError(t, publish(runAt("c0ffee0", swift, first), "c0ffee0", caption))

	for _, name := range []string{pageFile, resultsFile} {
		assert.Contains(t, read(t, name), "| "+first+" | "+swift+" | c0ffee0 |\n", name)
	}
	assert.Contains(t, read(t, chartFile), "7.77×")
	after := parseSheet(read(t, resultsFile))
	for name := range after.cells {
		assert.Contains(t, after.header(), runPrefix+after.cell(name, "Commit")+":")
	}
	delete(before.cells, first)
	delete(after.cells, first)
	assert.Equal(t, before.cells, after.cells)
}

func TestARunIsListedWhileOneOfItsRowsIsLeft(t *testing.T) {
	rows := []row{{name: "a"}, {name: "b"}}
	results := sheet{}.update(runAt("1", swift, "a", "b", "retired"), "1", rows)
	assert.Len(t, results.cells, 2)

	results = results.update(runAt("2", swift, "a"), "2", rows)
	results = results.update(runAt("3", "– | – | – | – | – | ≥ 2× | not run", "b"), "3", rows)
	assert.Equal(t, "1", results.cell("b", "Commit"))
	assert.Contains(t, results.header(), runPrefix+"1:")

	results = results.update(runAt("4", swift, "b"), "4", rows)
	assert.Equal(t, []string{runPrefix + "4: some machine.", runPrefix + "2: some machine."}, results.runs)
}

func TestThePageNamesRealRowsAndAllOfTheCharts(t *testing.T) {
	rows := allRows(1)
	for _, name := range pageRows {
		assert.True(t, slices.ContainsFunc(rows, func(r row) bool { return r.name == name }), name)
	}
	for _, h := range headlines {
		assert.Contains(t, pageRows, h.row)
	}
}

func TestARunWithoutEveryPeerIsNotPublished(t *testing.T) {
	require.ErrorContains(t, checkPublishing(), "needs every peer")
}
