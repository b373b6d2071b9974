//go:build redis

package tools

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// released reads an extract of the manual of version 0.1.0. A program that follows it must keep working, so never edit one.
func released(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "manual-0.1.0", name))
	require.NoError(t, err)
	require.NotEmpty(t, text)
	return string(text)
}

func TestTheReleasedGuideGetsTheSameReplies(t *testing.T) {
	assert.Contains(t, newDesk(t).replay(released(t, "counting.txt")), "ID.OFFSETS")
}

func TestReleasedCommandsKeepTheirKeywords(t *testing.T) {
	reference, err := os.ReadFile("../../docs/commands.md") // generated from the command table
	require.NoError(t, err)
	keyword := regexp.MustCompile(`[A-Z][A-Z0-9._-]*`)
	for syntax := range strings.Lines(released(t, "commands.txt")) {
		words := keyword.FindAllString(syntax, -1)
		rows := regexp.MustCompile("(?m)^\\| `"+regexp.QuoteMeta(words[0])+"( .*?)?`").FindAllString(string(reference), -1)
		assert.Subset(t, keyword.FindAllString(strings.Join(rows, " "), -1), words, syntax)
	}
}

func TestReleasedSettingsKeepTheirDefaults(t *testing.T) {
	settings := released(t, "settings.txt")
	start := func(args ...string) *harness.Client {
		options := harness.BitloomOptions(t)
		options.Dir, options.Args = t.TempDir(), args
		server, err := harness.Start(options)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, server.Stop()) })
		return server.Connect(t, harness.RESP2)
	}
	plain, configured := start(), start("--include", saved(t, "redis.conf", regexp.MustCompile(`(?m)^(port|bind|dir) .*\n`).ReplaceAllString(settings, "")))
	for line := range strings.Lines(settings) {
		name := strings.Fields(line)[0]
		value := plain.Do("CONFIG", "GET", name)
		require.Len(t, value.Elems, 2, name)
		if name != "port" && name != "dir" {
			assert.Equal(t, value.Raw, configured.Do("CONFIG", "GET", name).Raw)
		}
	}
}

func TestReleasedMetricsKeepTheirNames(t *testing.T) {
	var ports [2]string
	for i := range ports {
		var err error
		ports[i], err = harness.FreePort()
		require.NoError(t, err)
	}
	primary := deskOf(t, harness.Bitloom(t, "--metrics-port", ports[0]))
	host, port, err := net.SplitHostPort(primary.addr)
	require.NoError(t, err)
	deskOf(t, harness.Bitloom(t, "--metrics-port", ports[1], "--replicaof", host, port)).AwaitInfo("master_link_status", "up")
	primary.must("SETBIT", "day", "7", "1")
	require.Error(t, primary.Do("INCR", "day").Err())

	var scraped strings.Builder
	for _, port := range ports {
		response, err := http.Get("http://127.0.0.1:" + port + "/metrics")
		require.NoError(t, err)
		_, err = io.Copy(&scraped, response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	assert.Subset(t, regexp.MustCompile(`(?m)^\w+`).FindAllString(scraped.String(), -1), strings.Fields(released(t, "metrics.txt")))
}

func TestReleasedCommandLinesStillRun(t *testing.T) {
	d, other, dir := newDesk(t), newDesk(t), t.TempDir()
	days := "bitloom-demo:login:202606*"
	d.succeeds("demo", "--seed", "1")
	page := filepath.Join(dir, "report.html")
	assert.Contains(t, d.succeeds("report", "--keys", "bitloom-demo:login:%Y%m%d", "--cohorts", "bitloom-demo:signup:%Y%m%d",
		"--from", "2026-06-01", "--to", "2026-06-30", "--follow", "14", "--title", "A synthetic month", "--html", page), "2026-06-30")
	assert.FileExists(t, page)

	actives := d.must("BITCOUNT", "bitloom-demo:login:20260615").Text
	require.NotEqual(t, "0", actives)
	archive := filepath.Join(dir, "cold")
	d.succeeds("archive", "--match", days, "--to", archive, "--delete")
	assert.Empty(t, d.must("KEYS", days).Elems)
	d.succeeds("restore", archive)
	other.succeeds("restore", archive, "--replace", "--persist")
	assert.Equal(t, actives, d.must("BITCOUNT", "bitloom-demo:login:20260615").Text)
	assert.Contains(t, d.succeeds("verify", "--against", "redis://"+other.addr, "--match", days, "--wait", "2s", "--slack", "1s", "--pause", "0s"), "30 same")
}
