//go:build clients

package clients

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestEveryExamplePrintsWhatItDoesWithRedis(t *testing.T) {
	t.Chdir("../../examples")
	commands := map[string][]string{
		"actives":  {"go", "run", "./actives"},
		"coupons":  {"go", "run", "./coupons"},
		"guard":    {"python3", "guard/guard.py"},
		"shards":   {"go", "run", "./shards"},
		"signin":   {"python3", "signin/signin.py"},
		"visitors": {"node", "visitors/visitors.mjs"},
	}
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name() == "cluster" { // which starts servers, and has its test in test/cluster
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			require.Contains(t, commands, entry.Name())
			want, err := os.ReadFile(filepath.Join(entry.Name(), "output.txt"))
			require.NoError(t, err)

			server := harness.Bitloom(t)
			example := program{argv: commands[entry.Name()], env: []string{"REDIS_ADDR=" + server.Addr}}
			assert.Equal(t, string(want), example.output(t))
			assert.Equal(t, string(want), example.output(t), "when run again")
			for _, key := range server.Connect(t, harness.RESP2).Do("KEYS", "*").Texts() {
				assert.Regexp(t, "^(sign:)?example:", key)
			}
		})
	}
}
