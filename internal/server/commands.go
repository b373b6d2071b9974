package server

import (
	"slices"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/admin"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/catalog"
	"github.com/bitloom/bitloom/internal/commands/connection"
	"github.com/bitloom/bitloom/internal/commands/dump"
	"github.com/bitloom/bitloom/internal/commands/filters"
	"github.com/bitloom/bitloom/internal/commands/hashes"
	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/commands/ids"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/lists"
	"github.com/bitloom/bitloom/internal/commands/migrate"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/commands/segments"
	"github.com/bitloom/bitloom/internal/commands/sets"
	"github.com/bitloom/bitloom/internal/commands/settings"
	"github.com/bitloom/bitloom/internal/commands/sketches"
	"github.com/bitloom/bitloom/internal/commands/streams"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/commands/zsets"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// dataFamilies are the commands that need nothing but the keyspace.
var dataFamilies = []command.Family{
	strs.Family,
	bitmaps.Family,
	segments.Family,
	ids.Family,
	hyperloglog.Family,
	filters.Family,
	sketches.Family,
	hashes.Family,
	lists.Family,
	sets.Family,
	zsets.Family,
	zsets.Geo,
	streams.Family,
	keys.Family,
	keys.Databases,
	dump.Family,
	dispatch.Transactions,
}

// ReplayTable returns the commands that an append-only log may hold.
func ReplayTable(functions *scripts.Functions) *command.Table {
	return command.NewTable(replayFamilies(functions)...)
}

func replayFamilies(functions *scripts.Functions) []command.Family {
	selecting := command.Family{Commands: []command.Command{connection.Select}}
	return append(slices.Clone(dataFamilies), selecting, functions.Family(), scripts.Replayed, bitmaps.Replayed, filters.Replayed)
}

func (s *Server) commandTable() *command.Table {
	connections := &connection.Server{RedisVersion: redisVersion, Clients: &s.clients, Users: &s.users, Pause: &s.pause}
	return command.NewTable(s.replication.Adapt(append(slices.Clone(dataFamilies),
		s.across().Family(),
		migrate.Family,
		s.scripts.Family(),
		s.scripts.Functions.Family(),
		s.scripts.Functions.Calls(),
		s.hub.Family(),
		connections.Family(s.tracker.Subcommands(s.observeKeyspace)),
		s.cluster.Family(),
		s.cluster.Connection(),
		admin.Family(s.scripts.Abandon),
		s.info.Family(),
		command.Family{Group: "server", Commands: []command.Command{s.slowLog.Command(), s.latency.Command()}},
		s.files.Family(),
		s.replication.Family(),
		s.replication.Waiting(),
		catalog.Family,
		s.users.Family(connections.CloseRevoked),
		settings.Family(s.settings, s.info.ResetStats,
			func(c *command.Call) bool { return acl.IsLocal(c.Session.Host.(*client).conn.RemoteAddr()) }),
	))...)
}

// Table returns the commands that s serves.
func (s *Server) Table() *command.Table { return s.table }
