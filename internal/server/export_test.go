package server

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/scripts"
)

// DataTable returns the commands that need only a keyspace and the engine.
func DataTable(engine *scripts.Engine) *command.Table {
	return command.NewTable(append(slices.Clone(dataFamilies), engine.Family(), engine.Functions.Family(), engine.Functions.Calls())...)
}
