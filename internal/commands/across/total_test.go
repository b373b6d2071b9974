package across

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/hll"
)

var budget = memory.NewBudget(1 << 30)

func sum(replies ...string) (string, error) {
	t := total{memory: budget.NewBuffer(memory.Work)}
	defer t.memory.Clear()
	for _, reply := range replies {
		if err := t.add([]byte(reply)); err != nil {
			return "", err
		}
	}
	var w resp.Writer
	t.write(&w)
	return string(w.Take()), nil
}

func emptySketch() string {
	var w resp.Writer
	hyperloglog.WriteSketch(&w, new(hll.Union))
	return string(w.Take())
}

func TestOnlyWholeRepliesOfOneShapeAreAdded(t *testing.T) {
	const nested = "*2\r\n*1\r\n:5\r\n*0\r\n"
	got, err := sum(nested, nested)
	require.NoError(t, err)
	assert.Equal(t, "*2\r\n*1\r\n:10\r\n*0\r\n", got)
	for _, replies := range [][]string{
		{nested, "*2\r\n*1\r\n:5\r\n:0\r\n"}, {nested, "*1\r\n*2\r\n:5\r\n*0\r\n"}, {nested, ":1\r\n"}, {":0\r\n", "*0\r\n"},
		{":1\r\n", emptySketch()}, {emptySketch(), ":1\r\n"}, {":9223372036854775807\r\n", ":1\r\n"},
		{""}, {"\r\n"}, {"*2\r\n:1\r\n"}, {":1\r\n:1\r\n"}, {":1\r\n:1"}, {":-1\r\n"}, {"+OK\r\n"}, {"$1\r\nx\r\n"},
	} {
		_, err := sum(replies...)
		assert.ErrorIs(t, err, errUnlike, "%.40q", replies)
	}
}

func FuzzATotalReadsBackAsItself(f *testing.F) {
	f.Add("*2\r\n*1\r\n:5\r\n:0\r\n", "*2\r\n*1\r\n:1\r\n:7\r\n")
	f.Add(emptySketch(), emptySketch())
	f.Fuzz(func(t *testing.T, a, b string) {
		if both, err := sum(a, b); err == nil {
			again, err := sum(both)
			require.NoError(t, err)
			assert.Equal(t, both, again)
		}
	})
}
