// Package server accepts connections and serves the command table on them.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/cluster"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/connection"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/net/poll"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/observe/diagnostics"
	"github.com/bitloom/bitloom/internal/observe/info"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// Version is Bitloom's own.
	Version = "0.1.0"
	// redisVersion is the Redis whose replies Bitloom gives. Clients gate features on it.
	redisVersion = "8.8.0"

	// shutdownGrace is how long clients have to take their last replies.
	shutdownGrace = 2 * time.Second
)

// A Server is one keyspace and its clients.
type Server struct {
	log         *slog.Logger
	settings    *config.Live
	store       *keyspace.Store
	table       *command.Table
	tls         atomic.Pointer[tls.Config]
	coarseNow   atomic.Int64 // Unix seconds
	loop        *poll.Loop
	files       *persist.Manager
	scripts     *scripts.Engine
	replication *replication.Node
	cluster     *cluster.Node // nil outside cluster mode

	stop      context.CancelFunc
	finishing sync.Mutex
	stopping  connection.Pause // unlike pause, no client can lift it

	hub         pubsub.Hub
	users       acl.Users
	tracker     tracking.Tracker
	monitors    diagnostics.Monitors
	slowLog     diagnostics.SlowLog
	latency     diagnostics.Latency
	pause       connection.Pause
	outsideLoop atomic.Int64 // clients that take their own turns
	clients     clients.Registry
	info        info.Source
}

// New returns a server with an empty keyspace.
func New(settings *config.Settings, budget *memory.Budget, log *slog.Logger) (*Server, error) {
	if settings.ClusterEnabled {
		settings.Databases = 1
	}
	s := &Server{
		log:      log,
		settings: config.NewLive(settings),
		store:    keyspace.New(keyspace.Options{Databases: settings.Databases, BySlot: settings.ClusterEnabled, Budget: budget}),
	}
	s.coarseNow.Store(time.Now().Unix())
	s.scripts = scripts.New(budget, log, redisVersion)
	s.files = persist.New(persist.Options{
		FS: disk.OS{}, Store: s.store, Settings: s.settings, Log: log,
		Replayed: ReplayTable(s.scripts.Functions), CompileLibrary: s.scripts.Functions.CompileStored,
	})
	s.replication = s.newReplication()
	var err error
	if s.cluster, err = s.newCluster(); err != nil {
		return nil, err
	}
	s.table = s.commandTable()
	s.info = info.Source{
		Version: Version, RedisVersion: redisVersion, Started: time.Now(), RunID: info.NewRunID(),
		Settings: s.settings, Store: s.store, Table: s.table, Clients: &s.clients, Files: s.files, Replication: s.replication,
		Scripts: s.scripts, Hub: &s.hub, Tracker: &s.tracker, Users: &s.users, SlowLog: &s.slowLog, Tick: tick,
		Stopping: func() bool { return s.stopping.Level() != dispatch.NotPaused },
	}
	s.settings.OnChange(s.apply)
	s.warnOfIdleRenames(settings.RenamedCommands)
	return s, errors.Join(s.startUsers(), s.table.Rename(settings.RenamedCommands), s.apply(settings))
}

// warnOfIdleRenames points out what may be a misspelling, which would leave a command open.
// It is no error, because files written for Redis also hide commands that Bitloom lacks.
func (s *Server) warnOfIdleRenames(renamed map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(renamed)) {
		if !slices.ContainsFunc(s.table.Commands(), func(c *command.Command) bool { return c.Name == name }) {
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
	for _, entry := range s.table.Entries() {
		entry.SetTracking(settings.LatencyTracking)
	}
	if settings.NotifyKeyspaceEvents != "" {
		s.observeKeyspace()
	}
	return nil
}
