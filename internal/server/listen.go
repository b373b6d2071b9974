package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/transport"
	"github.com/bitloom/bitloom/internal/observe/metrics"
)

// listen opens the TCP port, the TLS port and the Unix socket, where they are set.
func (s *Server) listen(ctx context.Context) (listeners []net.Listener, err error) {
	settings := s.settings.Get()
	plain, plainErr := listenTCP(ctx, settings, settings.Port)
	secure, secureErr := listenTCP(ctx, settings, settings.TLSPort)
	local, localErr := listenUnix(ctx, settings)
	for i := range secure {
		secure[i] = tls.NewListener(secure[i], &tls.Config{
			GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return s.tls.Load(), nil },
		})
	}
	listeners = slices.Concat(plain, secure, local)
	if err = errors.Join(plainErr, secureErr, localErr); err == nil && len(listeners) == 0 {
		err = errors.New("nothing to listen on: check port, tls-port, bind and unixsocket")
	}
	if err != nil {
		for _, open := range listeners {
			_ = open.Close()
		}
		return nil, err
	}
	return listeners, nil
}

// listenTCP opens every address of bind. One that starts with "-" may be unavailable.
func listenTCP(ctx context.Context, settings *config.Settings, port int) (listeners []net.Listener, err error) {
	if port == 0 {
		return nil, nil
	}
	options := net.ListenConfig{KeepAlive: -1} // accept sets it, because it can change
	for _, address := range settings.Bind {
		host, optional := strings.CutPrefix(address, "-")
		network := "tcp4"
		if strings.Contains(host, ":") {
			network = "tcp6"
		}
		listener, err := options.Listen(ctx, network, net.JoinHostPort(strings.TrimSuffix(host, "*"), strconv.Itoa(port)))
		if err == nil {
			listeners = append(listeners, listener)
		} else if !optional || errors.Is(err, syscall.EADDRINUSE) {
			return listeners, err
		}
	}
	return listeners, nil
}

func listenUnix(ctx context.Context, settings *config.Settings) ([]net.Listener, error) {
	if settings.UnixSocket == "" {
		return nil, nil
	}
	path := settings.Path(settings.UnixSocket)
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
		_ = os.Remove(path) // left by a crash; if it stays, Listen says so
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if settings.UnixSocketPerm != 0 {
		err = os.Chmod(path, os.FileMode(settings.UnixSocketPerm))
	}
	return []net.Listener{listener}, err
}

func keepAlive(conn net.Conn, seconds int) {
	if tcp, ok := transport.BeneathTLS(conn).(*net.TCPConn); ok && seconds > 0 {
		idle := time.Duration(seconds) * time.Second
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: idle, Interval: idle / 3, Count: 3})
	}
}

// refuse tells a client why it is not served. Closing with its request unread would
// reset the connection and could lose the reason, so that is read for a moment.
func refuse(conn net.Conn, reason string) {
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, "-"+reason+"\r\n")
	_, _ = conn.Read(make([]byte, 4096))
}

// serveMetrics opens metrics-port, if that is set, until ctx ends.
func (s *Server) serveMetrics(ctx context.Context) error {
	settings := s.settings.Get()
	if settings.MetricsPort == 0 {
		return nil
	}
	listeners, err := listenTCP(ctx, settings, settings.MetricsPort)
	metrics.Serve(ctx, listeners, s.Metrics(), s.log)
	if err != nil {
		return fmt.Errorf("metrics-port: %w", err)
	}
	return nil
}

// Metrics returns what metrics-port serves, to those whom protected mode lets in.
func (s *Server) Metrics() http.Handler {
	return metrics.Protect(metrics.Handler(metrics.Source{Info: s.info.Text, Ready: s.info.Ready, Commands: s.table, Store: s.store}), s.denial)
}
