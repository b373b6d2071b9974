// Package metrics scrapes a real server, and reads the result with Prometheus's parser.
package metrics

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A watched server has a client and a metrics port.
type watched struct {
	*harness.Client
	*harness.Process
	t   *testing.T
	url string
}

func watch(t *testing.T) watched {
	t.Helper()
	port, err := harness.FreePort()
	require.NoError(t, err)
	p := harness.Bitloom(t, "--metrics-port", port)
	return watched{p.Connect(t, harness.RESP2), p, t, "http://127.0.0.1:" + port}
}

func (w watched) run(commands ...string) {
	w.t.Helper()
	for _, line := range commands {
		require.NoError(w.t, w.Do(strings.Fields(line)...).Err())
	}
}

func (w watched) get(path string) (status int, body string) {
	w.t.Helper()
	response, err := http.Get(w.url + path)
	require.NoError(w.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return response.StatusCode, string(text)
}

// A scrape has each series under its name, without the prefix, and the values of its labels.
type scrape map[string]*dto.Metric

func (w watched) scrape() scrape {
	w.t.Helper()
	status, body := w.get("/metrics")
	require.Equal(w.t, http.StatusOK, status, body)
	problems, err := promlint.New(strings.NewReader(body)).Lint()
	require.NoError(w.t, err)
	require.Empty(w.t, problems)
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(body))
	require.NoError(w.t, err)
	series := scrape{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			words := []string{strings.TrimPrefix(name, "bitloom_")}
			for _, label := range m.GetLabel() {
				words = append(words, label.GetValue())
			}
			series[strings.Join(words, " ")] = m
		}
	}
	return series
}

// value returns a gauge or counter, or -1 if there is none.
func (s scrape) value(series string) int {
	if s[series] == nil {
		return -1
	}
	return int(s[series].GetGauge().GetValue() + s[series].GetCounter().GetValue())
}

func TestAScrapeCountsAndTimesCommandsAsInfoDoes(t *testing.T) {
	t.Parallel()
	w := watch(t)
	w.run("SET a x", "SET b y EX 1000", "SET b z EX 1000", "GET a", "GET missing", "SELECT 5", "SET c x")
	w.Do("INCR", "c")
	w.Do("GET")
	s := w.scrape()
	for series, want := range map[string]int{
		"keys 0": 2, "keys_expiring 0": 1, "keys 5": 1, "keyspace_hits_total": 1, "keyspace_misses_total": 1,
		"commands_failed_total incr": 1, "commands_rejected_total get": 1, "error_replies_total": 2,
		"primary": 1, "connected_replicas": 0, "primary_link_up": -1, "loading": 0, "log_enabled": 0,
		"snapshot_unsaved_changes": 4, "snapshot_ok": 1, "build_info " + server.Version: 1,
	} {
		assert.Equal(t, want, s.value(series), series)
	}
	assert.Positive(t, s.value("go_goroutines"))

	sets := s["command_duration_seconds set"].GetHistogram()
	assert.EqualValues(t, 4, sets.GetSampleCount())
	assert.Contains(t, w.Do("INFO", "commandstats").Text, "cmdstat_set:calls=4,usec="+strconv.Itoa(int(sets.GetSampleSum()*1e6+1e-6))+",")
	least, most, below, calls := 0.0, 0.0, 0.0, uint64(0)
	for _, b := range sets.GetBucket()[:len(sets.GetBucket())-1] {
		within := float64(b.GetCumulativeCount() - calls)
		least, most, below, calls = least+within*below, most+within*b.GetUpperBound(), b.GetUpperBound(), b.GetCumulativeCount()
	}
	assert.EqualValues(t, 4, calls)
	assert.True(t, least <= sets.GetSampleSum() && sets.GetSampleSum() <= most, "the buckets must bear out the sum")
}

func TestMemoryByTypeAddsUpToTheDataset(t *testing.T) {
	t.Parallel()
	w := watch(t)
	many := []string{"MSET", strings.Repeat("long name", 100), "v"}
	for i := range 30_000 { // enough to split segments
		many = append(many, strconv.Itoa(i), strings.Repeat("v", 400))
	}
	require.NoError(t, w.Do(many...).Err())
	w.run("SETBIT string 800000000 1", "PFADD hyperloglog a", "HSET hash f v", "SADD set a", "SADD gone a", "DEL gone",
		"BF.RESERVE bloom 0.01 100000", "CF.ADD cuckoo a", "CMS.INITBYDIM countmin 1000 4", "TOPK.RESERVE topk 5", "TDIGEST.CREATE tdigest", "ID.ASSIGN ids a")
	s := w.scrape()
	sum := s.value("data_bytes keys")
	for kind := range strings.FieldsSeq("string hyperloglog hash set bloom cuckoo countmin topk tdigest ids") {
		usage, err := w.Do("MEMORY", "USAGE", kind).Int()
		require.NoError(t, err)
		assert.InDelta(t, usage, s.value("data_bytes "+kind), 64, "%s, less its name", kind)
		sum += s.value("data_bytes " + kind)
	}
	assert.Equal(t, w.Info("used_memory_dataset"), strconv.Itoa(sum))
	assert.Equal(t, sum, s.value("memory_data_bytes"))
	assert.Equal(t, 100_000_001-s.value("data_bytes string"), s.value("compression_saved_bytes"))
}

func TestAFailedSnapshotShows(t *testing.T) {
	t.Parallel()
	w := watch(t)
	require.NoError(t, os.MkdirAll(w.Dir+"/dump.rdb/in the way", 0o700))
	w.run("BGSAVE")
	w.AwaitInfo("rdb_last_bgsave_status", "err")
	assert.Zero(t, w.scrape().value("snapshot_ok"))
}

func TestAServerThatHasLoadedIsHealthyAndReady(t *testing.T) {
	t.Parallel()
	w := watch(t)
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusOK, "/debug/pprof/": http.StatusNotFound} {
		status, _ := w.get(path)
		assert.Equal(t, want, status, path)
	}
}

func TestAReplicasLagAndReadinessShow(t *testing.T) {
	t.Parallel()
	primary, replica := watch(t), watch(t)
	readiness := func() string {
		_, body := replica.get("/readyz")
		return strings.TrimSpace(body)
	}
	primary.run("CONFIG SET requirepass sesame")
	replica.run("REPLICAOF " + strings.Replace(primary.Addr, ":", " ", 1))
	assert.Equal(t, "waiting for a first copy from the primary", readiness())
	replica.run("CONFIG SET masterauth sesame")
	replica.AwaitInfo("master_link_status", "up")
	assert.Equal(t, "ok", readiness())
	s := replica.scrape()
	assert.Equal(t, []int{0, 1, 0}, []int{s.value("primary"), s.value("primary_link_up"), s.value("primary_link_halted")})

	primary.run("SET k v", "WAIT 1 0")
	replica.run("CLIENT PAUSE 60000 WRITE")
	primary.run("SET k " + strings.Repeat("v", 1000))
	s = primary.scrape()
	assert.Equal(t, []int{1, 1}, []int{s.value("connected_replicas"), s.value("full_syncs_total")})
	assert.InDelta(t, 1050, s.value("replica_lag_bytes "+replica.Addr), 50)
	assert.GreaterOrEqual(t, s.value("replica_lag_seconds "+replica.Addr), 0)

	replica.run("CLIENT UNPAUSE")
	require.NoError(t, primary.Stop())
	replica.AwaitInfo("master_link_status", "down")
	assert.Zero(t, replica.scrape().value("primary_link_up"))
	assert.Equal(t, "ok", readiness())
	replica.run("CONFIG SET replica-serve-stale-data no")
	assert.Equal(t, "the link to the primary is down", readiness())
}

// answer gives a request to a server that has not loaded its data yet.
func answer(t *testing.T, from, path string, args ...string) *httptest.ResponseRecorder {
	t.Helper()
	settings, _, err := config.Load(slices.Concat([]string{"--dir", t.TempDir()}, args), func(string) string { return "" }, nil)
	require.NoError(t, err)
	s, err := server.New(settings, memory.NewBudget(1<<30), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.RemoteAddr = from + ":1234"
	s.Metrics().ServeHTTP(response, request)
	return response
}

func TestALoadingServerIsHealthyButNotReady(t *testing.T) {
	t.Parallel()
	assert.Equal(t, http.StatusOK, answer(t, "127.0.0.1", "/healthz").Code)
	assert.Contains(t, answer(t, "127.0.0.1", "/metrics").Body.String(), "\nbitloom_loading 1\n")
	ready := answer(t, "127.0.0.1", "/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, ready.Code)
	assert.Equal(t, "loading\n", ready.Body.String())
}

func TestProtectedModeGuardsThePort(t *testing.T) {
	t.Parallel()
	for client, want := range map[string]int{
		"[::1]":                                  http.StatusOK,
		"10.0.0.1":                               http.StatusForbidden,
		"10.0.0.1 --trust-private-networks yes":  http.StatusOK,
		"192.0.2.1 --trust-private-networks yes": http.StatusForbidden,
		"192.0.2.1 --protected-mode no":          http.StatusOK,
		"192.0.2.1 --requirepass sesame":         http.StatusOK,
	} {
		words := strings.Fields(client)
		assert.Equal(t, want, answer(t, words[0], "/metrics", words[1:]...).Code, client)
	}
}

func TestAPortThatIsTakenStopsTheStart(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	_, err = harness.Start(harness.BitloomOptions(t, "--metrics-port", strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)))
	assert.ErrorContains(t, err, "metrics-port: listen")
}
