package server

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/command/bitmaps"
	"github.com/bitloom/bitloom/internal/command/filters"
	"github.com/bitloom/bitloom/internal/command/hyperloglog"
	"github.com/bitloom/bitloom/internal/command/keys"
	"github.com/bitloom/bitloom/internal/command/strs"
)

func (s *Server) commandTable() *command.Table {
	return command.NewTable(
		strs.Family,
		bitmaps.Family,
		hyperloglog.Family,
		filters.Family,
		keys.Family,
		keys.Databases,
		command.Transactions,
		connectionCommands,
		s.adminCommands(),
	)
}
