// Package server accepts connections and serves the command table on them.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/command/scripts"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/crowd"
	"github.com/bitloom/bitloom/internal/diagnostics"
	"github.com/bitloom/bitloom/internal/disk"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/persistence"
	"github.com/bitloom/bitloom/internal/pubsub"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/tracking"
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
	log         *slog.Logger
	settings    *config.Live
	store       *keyspace.Store
	table       *command.Table
	tls         atomic.Pointer[tls.Config]
	started     time.Time
	coarseNow   atomic.Int64 // Unix seconds
	crowd       *crowd.Crowd
	runID       string
	files       *persistence.Manager
	scripts     *scripts.Engine
	replication *replication.Node

	stop      context.CancelFunc
	finishing sync.Mutex
	stopping  pause // unlike pause, no client can lift it

	hub       pubsub.Hub
	users     acl.Users
	tracker   tracking.Tracker
	monitors  diagnostics.Monitors
	slowLog   diagnostics.SlowLog
	latency   diagnostics.Latency
	pause     pause
	suspended suspensions
	counters  counters

	mu      sync.Mutex
	clients map[int64]*client
	lastID  int64
}

// New returns a server with an empty keyspace.
func New(settings *config.Settings, budget *memory.Budget, log *slog.Logger) (*Server, error) {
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
	s.coarseNow.Store(s.started.Unix())
	s.files = persistence.New(persistence.Options{
		FS: disk.OS{}, Store: s.store, Settings: s.settings, Replayed: ReplayTable(), Log: log,
	})
	s.replication = s.newReplication()
	s.scripts = scripts.New(budget, log, redisVersion)
	s.table = s.commandTable()
	s.settings.OnChange(s.apply)
	s.warnOfIdleRenames(settings.RenamedCommands)
	return s, errors.Join(s.startUsers(), s.table.Rename(settings.RenamedCommands), s.apply(settings))
}

// warnOfIdleRenames points out what may be a misspelling, which would leave a command open.
// It is no error, because files written for Redis also hide commands that Bitloom lacks.
func (s *Server) warnOfIdleRenames(renamed map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(renamed)) {
		if !slices.ContainsFunc(s.table.Entries(), func(c *command.Command) bool { return c.Name == name && c.FullName() == name }) {
			s.log.Warn("rename-command has no effect, because Bitloom has no such command", "name", name)
		}
	}
}

// apply passes settings on to the parts that do not read them as they go.
func (s *Server) apply(settings *config.Settings) error {
	if settings.TLSPort != 0 {
		certificates, err := settings.TLSConfig()
		if err != nil {
			return err
		}
		s.tls.Store(certificates)
	}
	s.store.SetEviction(int64(settings.MaxMemory), settings.MaxMemoryPolicy,
		settings.MaxMemorySamples, settings.LFULogFactor, settings.LFUDecayTime)
	s.tracker.Trim(settings.TrackingTableMaxKeys)
	if settings.NotifyKeyspaceEvents != "" {
		s.observeKeyspace()
	}
	return nil
}

func (s *Server) accept(ctx context.Context, listener net.Listener, running *sync.WaitGroup) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // such as too many open files, which passes
			s.log.Warn("Cannot accept a connection", "error", err)
			time.Sleep(acceptRetry)
			continue
		}
		c, refusal := s.admit(ctx, conn) // here, so that ids follow the order of connecting
		running.Go(func() {
			defer conn.Close()
			if c == nil {
				refuse(conn, refusal)
			} else {
				c.serve()
			}
		})
	}
}

// admit registers a new client, or returns the error that it is to be sent instead.
func (s *Server) admit(ctx context.Context, conn net.Conn) (c *client, refusal string) {
	settings := s.settings.Get()
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal = s.denial(settings, conn.RemoteAddr()); len(s.clients) >= settings.MaxClients {
		refusal = "ERR max number of clients reached"
	}
	if refusal != "" {
		s.counters.add(totals{rejectedConnections: 1}, 1)
		return nil, refusal
	}
	s.lastID++
	s.clients[s.lastID] = s.newClient(ctx, s.lastID, conn)
	return s.clients[s.lastID], ""
}

func (s *Server) forget(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients[c.id] != nil {
		delete(s.clients, c.id)
		s.counters.add(c.totals(), 1)
	}
}

// allClients returns the open connections, oldest first.
func (s *Server) allClients() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.clients), func(a, b *client) int { return cmp.Compare(a.id, b.id) })
}
