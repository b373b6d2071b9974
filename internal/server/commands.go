package server

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/command/bitmaps"
	"github.com/bitloom/bitloom/internal/command/catalog"
	"github.com/bitloom/bitloom/internal/command/filters"
	"github.com/bitloom/bitloom/internal/command/hashes"
	"github.com/bitloom/bitloom/internal/command/hyperloglog"
	"github.com/bitloom/bitloom/internal/command/keys"
	"github.com/bitloom/bitloom/internal/command/sets"
	"github.com/bitloom/bitloom/internal/command/settings"
	"github.com/bitloom/bitloom/internal/command/strs"
)

func (s *Server) commandTable() *command.Table {
	return command.NewTable(
		strs.Family,
		bitmaps.Family,
		hyperloglog.Family,
		filters.Family,
		hashes.Family,
		sets.Family,
		keys.Family,
		keys.Databases,
		command.Transactions,
		s.hub.Family(),
		s.connectionCommands(),
		s.adminCommands(),
		catalog.Family,
		settings.Family(s.settings,
			s.resetStats,
			func(c *command.Call) bool { return isLocal(clientOf(c).conn.RemoteAddr()) }),
	)
}

// Table returns the commands that s serves.
func (s *Server) Table() *command.Table { return s.table }
