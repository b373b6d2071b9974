package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/observe/metrics"
	"github.com/bitloom/bitloom/internal/replication"
)

// serveMetrics opens metrics-port, if that is set, until ctx ends.
func (s *Server) serveMetrics(ctx context.Context) error {
	settings := s.settings.Get()
	if settings.MetricsPort == 0 {
		return nil
	}
	listeners, err := listenTCP(ctx, settings, settings.MetricsPort)
	web := &http.Server{
		Handler: s.Metrics(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	for _, listener := range listeners {
		go func() { _ = web.Serve(listener) }() // it logs and outlasts errors that pass
	}
	if err != nil {
		return fmt.Errorf("metrics-port: %w", err)
	}
	return nil
}

// Metrics returns what metrics-port serves, to those whom protected mode lets in.
func (s *Server) Metrics() http.Handler {
	handler := metrics.Handler(metrics.Source{Info: s.infoText, Ready: s.ready, Commands: s.table, Store: s.store})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := netip.ParseAddrPort(r.RemoteAddr) // no address is not a local one
		if refusal := s.denial(s.settings.Get(), net.TCPAddrFromAddrPort(from)); refusal != "" {
			http.Error(w, refusal, http.StatusForbidden)
		} else {
			handler.ServeHTTP(w, r)
		}
	})
}

// infoText returns the fields of INFO's default sections.
func (s *Server) infoText() string {
	r := &report{Server: s, config: s.settings.Get(), data: s.store.NewLocker().Databases()}
	for _, section := range infoSections {
		if section.byDefault {
			section.write(r)
		}
	}
	return r.String()
}

// ready returns why clients are better sent elsewhere.
func (s *Server) ready() error {
	switch link := s.Replication().Link; {
	case s.files.Loading():
		return errors.New("loading")
	case s.stopping.current() != dispatch.NotPaused:
		return errors.New("shutting down")
	case link == nil || link.State == replication.Up:
	case link.State == replication.Halted:
		return errors.New("replication has halted")
	case link.DownSince.IsZero():
		return errors.New("waiting for a first copy from the primary")
	case !s.settings.Get().ServeStaleData: // otherwise losing the primary would take every replica out of service too
		return errors.New("the link to the primary is down")
	}
	return nil
}
