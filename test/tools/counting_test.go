//go:build redis

package tools

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shell runs a script in which redis-cli talks to the desk's server, and prints as it does at a terminal.
func (d desk) shell(script, input string) string {
	d.t.Helper()
	host, port, err := net.SplitHostPort(d.addr)
	require.NoError(d.t, err)
	cmd := exec.CommandContext(d.t.Context(), "bash", "-ec", `redis-cli() { command redis-cli -h "$0" -p `+port+` --no-raw "$@"; }; `+script, host)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	require.NoError(d.t, err, "%s", output)
	return string(output)
}

// replay types each line that follows a prompt into redis-cli, expects what stands below it, and returns what it typed.
func (d desk) replay(dialogue string) (typed string) {
	d.t.Helper()
	for _, exchange := range regexp.MustCompile(`(?m)^> (.*\n)((?:[^>].*\n)*)`).FindAllStringSubmatch(dialogue, -1) {
		assert.Equal(d.t, exchange[2], d.shell("redis-cli", exchange[1]), exchange[1])
		typed += exchange[1]
	}
	return typed
}

func TestTheCountingGuidePrintsWhatItShows(t *testing.T) {
	page, err := os.ReadFile("../../docs/counting.md")
	require.NoError(t, err)
	d, ran := newDesk(t), ""
	for _, block := range regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if strings.HasPrefix(block[1], "redis-cli ") {
			assert.NotContains(t, d.shell(block[1], ""), "(error)")
		}
		ran += d.replay(block[1])
	}
	for _, name := range []string{"BM.SERIES", "BM.LIFECYCLE", "BM.COHORTS", "BM.FUNNEL", "BM.STREAK", "BITRANGEINTARRAY"} {
		assert.Contains(t, ran, name)
	}

	_, grammar, _ := strings.Cut(string(page), "| Query |")
	grammar, _, _ = strings.Cut(grammar, "\n\n")
	queries := regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(grammar, -1)
	require.NotEmpty(t, queries)
	for _, query := range queries {
		d.must(append([]string{"BM.COUNT", strings.ReplaceAll(query[1], `\|`, "|")}, strings.Fields(strings.Repeat("day ", 30))...)...)
	}
}

func TestPagingAsTheCountingGuideSaysListsEveryID(t *testing.T) {
	d := newDesk(t)
	d.must("SET", "segment", noise(1, 20_000)+"\x01") // the last id is the string's last bit
	listed := 0
	for next := int64(0); ; next++ {
		page := d.must("BITRANGEINTARRAY", "segment", strconv.FormatInt(next, 10), "-1", "BIT", "LIMIT", "1000").Elems
		if len(page) == 0 {
			break
		}
		listed += len(page)
		last, err := page[len(page)-1].Int()
		require.NoError(t, err)
		require.GreaterOrEqual(t, last, next)
		next = last
	}
	assert.Equal(t, d.must("BITCOUNT", "segment").Text, strconv.Itoa(listed))
}
