// Package metrics serves a server's figures to Prometheus, and its health to an orchestrator.
//
// It counts nothing itself. A scrape reads what INFO reads, so the two agree, and walks the
// tables for memory by type. Commands cost the same with it as without.
package metrics

import (
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A Source is the server that is being watched.
type Source struct {
	Info     func() string // the text of INFO
	Ready    func() error  // why clients should not be sent here; it must not wait for a shard
	Commands *command.Table
	Store    *keyspace.Store
}

// Scrapes wait while a command holds every shard, and must not pile up meanwhile.
const (
	maxScrapes    = 4
	scrapeTimeout = 30 * time.Second
)

// Handler serves /metrics, /healthz and /readyz.
func Handler(source Source) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		unchecked(func(out sink) { collectInfo(out, source.Info()) }),
		unchecked(func(out sink) { collectCommands(out, source.Commands) }),
		unchecked((&census{store: source.Store}).collect),
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, Timeout: scrapeTimeout}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := source.Ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}

// An unchecked collector does not announce its metrics, because which there are depends on the server's state.
type unchecked func(sink)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

type sink chan<- prometheus.Metric

// A metric is a gauge or a counter.
type metric struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("bitloom_"+name, help, labels, nil)
}

func gauge(name, help string, labels ...string) metric {
	return metric{describe(name, help, labels...), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) metric {
	return metric{describe(name+"_total", help, labels...), prometheus.CounterValue}
}

func (out sink) add(m metric, value float64, labels ...string) {
	out <- prometheus.MustNewConstMetric(m.desc, m.kind, value, labels...)
}
