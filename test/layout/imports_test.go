// Package layout checks that the module's imports point one way.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/bitloom/bitloom/"

// layers runs from the top down. A package may import from its own layer and those below. Each
// pattern also covers the packages inside the folders that it matches, unless they are listed themselves.
var layers = [][]string{
	{"cmd/*", "internal/tools/docs"},
	{"internal/server/process"},
	{"internal/server", "internal/tools"},
	{"internal/commands", "internal/observe", "internal/cluster"},
	{"internal/replication", "internal/persist", "internal/acl", "internal/messages", "internal/sandbox"},
	{"internal/dispatch", "internal/commands/syntax"},
	{"internal/command"},
	{"internal/store/keyspace", "internal/net/transport", "internal/persist/rdb", "internal/persist/aof"},
	{"internal/types", "internal/persist/rdb/codec", "internal/persist/rdb/lzf", "internal/store", "internal/config"},
	{"internal/net", "internal/persist/disk", "internal/observe/callstats"},
	{"pkg/*"},
	{"pkg/internal", "internal/base", "internal/testutil"},
}

// forbidden holds what the layers alone would allow.
var forbidden = map[string][]string{
	"pkg/*":                   {"net", "time", "github.com/tidwall/redcon"},
	"internal/net/resp":       {module + "pkg/*"},
	"internal/types/*":        {module + "internal/net/resp", module + "internal/store/journal", module + "internal/config"},
	"internal/store/keyspace": {module + "internal/net/resp", module + "internal/config"},
	"internal/persist/rdb":    {module + "internal/store/keyspace"},
	"*/*":                     {"C", module + "test/*"},
	"*/*/*":                   {"C", module + "test/*"},
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		match, _ := path.Match(pattern, name)
		return match
	})
}

func layerOf(t *testing.T, dir string) int {
	t.Helper()
	for outer := dir; outer != "."; outer = path.Dir(outer) {
		if slices.Contains(layers[len(layers)-1], outer) { // before pkg/*, which would match pkg/internal
			return len(layers) - 1
		}
		if at := slices.IndexFunc(layers, func(layer []string) bool { return matches(outer, layer...) }); at >= 0 {
			return at
		}
	}
	require.Fail(t, "a package is in no layer", dir)
	return 0
}

// importsByFile reads the files of every platform, leaving out tests.
func importsByFile(t *testing.T) map[string][]string {
	t.Helper()
	root, imports := os.DirFS("../.."), map[string][]string{}
	for _, top := range []string{"cmd", "internal", "pkg"} {
		require.NoError(t, fs.WalkDir(root, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, spec := range file.Imports {
				imports[name] = append(imports[name], strings.Trim(spec.Path.Value, `"`))
			}
			return nil
		}))
	}
	return imports
}

func TestImportsPointOneWay(t *testing.T) {
	imports := importsByFile(t)
	require.Contains(t, imports["internal/server/commands.go"], module+"internal/commands/bitmaps")
	for file, names := range imports {
		dir := path.Dir(file)
		for _, name := range names {
			if own, ok := strings.CutPrefix(name, module); ok {
				assert.GreaterOrEqual(t, layerOf(t, own), layerOf(t, dir), "%s imports %s from a higher layer", file, own)
			}
			if matches(dir, "internal/commands/*") && !matches(dir, "internal/commands/migrate") {
				assert.NotEqual(t, "net", name, file)
			}
			for importer, patterns := range forbidden {
				assert.False(t, matches(dir, importer) && matches(name, patterns...), "%s must not import %s", file, name)
			}
		}
	}
}

func TestTheTopOfInternalNamesOnlyTheLayers(t *testing.T) {
	entries, err := os.ReadDir("../../internal")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(entries), 18)
}
