package metrics

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"
)

// Serve serves handler in the background until ctx ends.
func Serve(ctx context.Context, listeners []net.Listener, handler http.Handler, log *slog.Logger) {
	web := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	for _, listener := range listeners {
		go func() { _ = web.Serve(listener) }() // it logs and outlasts errors that pass
	}
}

// Protect refuses the addresses for which denial gives a reason.
func Protect(handler http.Handler, denial func(net.Addr) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := netip.ParseAddrPort(r.RemoteAddr) // no address is not a local one
		if refusal := denial(net.TCPAddrFromAddrPort(from)); refusal != "" {
			http.Error(w, refusal, http.StatusForbidden)
		} else {
			handler.ServeHTTP(w, r)
		}
	})
}
