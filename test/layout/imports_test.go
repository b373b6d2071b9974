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

// layers runs from the top down. A package may import from its own layer and those below.
// One that is not listed must import nothing above the dispatcher.
var layers = [][]string{
	{"cmd/*", "internal/docs"},
	{"internal/process"},
	{"internal/server"},
	{"internal/command/*", "internal/pubsub", "internal/tracking", "internal/diagnostics", "internal/migrate"},
	{unlisted},
	{"internal/command"},
	{"internal/keyspace"},
	{"internal/value", "internal/collection", "internal/list", "internal/zset", "internal/table", "internal/journal", "internal/memory", "internal/config"},
	{"internal/resp", "internal/disk", "internal/glob", "internal/crowd", "internal/sched", "internal/order"},
	{"pkg/*"},
	{"pkg/internal/*", "pkg/internal/*/*", "internal/simd", "internal/cow", "internal/scratch", "internal/murmur2", "internal/paged", "internal/paged/*"},
}

const unlisted = "unlisted"

// forbidden holds what the layers alone would allow.
var forbidden = map[string][]string{
	"pkg/*":               {"net", "time", "github.com/tidwall/redcon"},
	"internal/resp":       {module + "pkg/*"},
	"internal/value":      {module + "internal/resp", module + "internal/journal", module + "internal/config"},
	"internal/collection": {module + "internal/resp", module + "internal/journal", module + "internal/config"},
	"internal/keyspace":   {module + "internal/resp", module + "internal/config"},
	"internal/rdb":        {module + "internal/keyspace", module + "internal/command"},
	"internal/command/*":  {"net"},
	"*/*":                 {"C", module + "test/*"},
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		match, _ := path.Match(pattern, name)
		return match
	})
}

func layerOf(dir string) int {
	if at := slices.IndexFunc(layers, func(layer []string) bool { return matches(dir, layer...) }); at >= 0 {
		return at
	}
	return layerOf(unlisted)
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
	require.Contains(t, imports["internal/server/commands.go"], module+"internal/command/bitmaps")
	for file, names := range imports {
		dir := path.Dir(file)
		for _, name := range names {
			if own, ok := strings.CutPrefix(name, module); ok {
				assert.GreaterOrEqual(t, layerOf(own), layerOf(dir), "%s imports %s from a higher layer", file, own)
			}
			for importer, patterns := range forbidden {
				assert.False(t, matches(dir, importer) && matches(name, patterns...), "%s must not import %s", file, name)
			}
		}
	}
}
