// Package server accepts connections and serves the command table on them.
package server

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/simd"
)

const (
	// Version is Bitloom's own.
	Version = "0.1.0"
	// redisVersion is the Redis whose replies Bitloom gives. Clients gate features on it.
	redisVersion = "8.8.0"

	// shutdownGrace is how long clients have to take their last replies.
	shutdownGrace = 2 * time.Second
	acceptRetry   = 50 * time.Millisecond
)

// A Server is one keyspace and its clients.
type Server struct {
	log      *slog.Logger
	settings *config.Live
	store    *keyspace.Store
	table    *command.Table
	started  time.Time
	runID    string

	mu      sync.Mutex
	clients map[int64]*client
	lastID  int64

	commandsRun atomic.Int64
}

// New returns a server with an empty keyspace.
func New(settings *config.Settings, budget *memory.Budget, log *slog.Logger) *Server {
	id := make([]byte, 20)
	_, _ = rand.Read(id) // it never fails
	s := &Server{
		log:      log,
		settings: config.NewLive(settings),
		store:    keyspace.New(keyspace.Options{Databases: settings.Databases, Budget: budget}),
		started:  time.Now(),
		runID:    hex.EncodeToString(id),
		clients:  map[int64]*client{},
	}
	s.table = s.commandTable()
	return s
}

// Run serves the configured addresses until ctx ends.
func Run(ctx context.Context, settings *config.Settings, log *slog.Logger) error {
	machine, err := memory.Machine()
	if err != nil {
		return err
	}
	listeners, err := listen(ctx, settings)
	if err != nil {
		return err
	}
	budget := memory.NewBudget(machine)
	go budget.Govern(ctx)
	log.Info("Ready to accept connections", "version", Version, "port", settings.Port, "vectors", simd.Active())
	New(settings, budget, log).Serve(ctx, listeners...)
	log.Info("Stopped")
	return nil
}

// Serve accepts clients until ctx ends. Then it lets running commands finish and
// their replies leave, and returns once every connection has closed.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) {
	var running sync.WaitGroup
	running.Go(func() { s.sweep(ctx) })
	for _, listener := range listeners {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		running.Go(func() { s.accept(ctx, listener, &running) })
	}
	running.Wait()
}

func (s *Server) accept(ctx context.Context, listener net.Listener, running *sync.WaitGroup) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // such as too many open files, which passes
			s.log.Warn("Cannot accept a connection", "error", err)
			time.Sleep(acceptRetry)
		default:
			running.Go(func() { s.serveConn(ctx, conn) })
		}
	}
}

func (s *Server) serveConn(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	if s.settings.Get().ProtectedMode && !isLocal(conn.RemoteAddr()) {
		refuse(conn, protectedModeError)
		return
	}
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(shutdownGrace))
	})()
	c := s.newClient(conn)
	defer s.forget(c)
	c.serve()
}

func (s *Server) forget(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c.id)
}
