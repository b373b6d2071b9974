//go:build clients

package clients

import (
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestThePrometheusExporterScrapesTrueFigures(t *testing.T) {
	server := harness.Bitloom(t, "--maxmemory", "1gb", "--slowlog-log-slower-than", "-1")
	mustAll(t, server.Connect(t, harness.RESP2), "SETBIT monday 1 1", "SETBIT monday 2 1", "SETBIT tuesday 1 1",
		"EXPIRE monday 3600", "GET monday", "GET missing", "GET absent", "SELECT 2", "PFADD visitors ann")

	metrics, log := scrape(t, server)
	for name, want := range map[string]float64{
		`redis_up`: 1,
		`redis_exporter_last_scrape_error{err=""}`: 0,
		`redis_db_keys{db="db0"}`:                  2,
		`redis_db_keys_expiring{db="db0"}`:         1,
		`redis_db_keys{db="db2"}`:                  1,
		`redis_commands_total{cmd="setbit"}`:       3,
		`redis_keyspace_hits_total`:                1,
		`redis_keyspace_misses_total`:              2,
		`redis_connected_clients`:                  2,
		`redis_memory_max_bytes`:                   1 << 30,
		`redis_config_maxmemory`:                   1 << 30,
		`redis_slowlog_length`:                     0,
	} {
		if got, found := metrics[name]; assert.True(t, found, "no %s", name) {
			assert.InDelta(t, want, got, 0, name)
		}
	}
	assert.Positive(t, metrics["redis_memory_used_bytes"])
	assert.NotContains(t, log, "level=error")
}

// scrape runs the exporter for one scrape, and returns the samples by name and labels, and its log.
func scrape(t *testing.T, server *harness.Process) (map[string]float64, string) {
	t.Helper()
	port, err := harness.FreePort()
	require.NoError(t, err)
	addr := "127.0.0.1:" + port

	var log strings.Builder
	exporter := exec.CommandContext(t.Context(), "prometheus-redis-exporter", "-redis.addr", server.Addr, "-web.listen-address", addr)
	exporter.Stderr = &log
	require.NoError(t, exporter.Start())

	var page []byte
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		response, err := http.Get("http://" + addr + "/metrics")
		require.NoError(t, err)
		defer response.Body.Close()
		page, err = io.ReadAll(response.Body)
		require.NoError(t, err)
	}, harness.Patience, 10*time.Millisecond)
	require.NoError(t, exporter.Process.Kill())
	_ = exporter.Wait() // reports the kill

	metrics := map[string]float64{}
	for line := range strings.Lines(string(page)) {
		if !strings.HasPrefix(line, "#") {
			space := strings.LastIndexByte(line, ' ')
			metrics[line[:space]], err = strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			require.NoError(t, err)
		}
	}
	return metrics, log.String()
}
