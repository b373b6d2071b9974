package scripts

import (
	"log/slog"
	"maps"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/sandbox"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// An Engine caches and runs a server's scripts, and compiles and runs its functions.
type Engine struct {
	// Functions has a machine of its own, whose globals differ.
	Functions *Functions

	*runner
	cache                cache
	keysTable, argsTable arguments
}

// New returns an Engine that tells scripts of the given version of Redis.
func New(budget *memory.Budget, log *slog.Logger, version string) *Engine {
	e := &Engine{Functions: newFunctions(budget, log, version), runner: newRunner(budget, log, "SCRIPT KILL")}
	e.cache.memory = budget.NewBuffer(memory.Output)
	e.cache.flush()
	api := e.api(version)
	maps.Copy(api, evalAPI)
	e.start(limits{e.runner}, api, e.invokeScript)
	e.keysTable, e.argsTable = newArguments(e.machine, "KEYS"), newArguments(e.machine, "ARGV")
	return e
}

func (e *Engine) runScript(c *command.Call, s *script, keys, args [][]byte) error {
	if c.Session.WantsDebugger {
		return errNoDebugger
	}
	e.cache.use(s)
	defer e.keysTable.empty()
	defer e.argsTable.empty()
	return e.run(c, &s.routine, keys, args)
}

func (e *Engine) invokeScript(c sandbox.Call) lua.LValue {
	fill(c, e.keysTable.table, e.keys)
	fill(c, e.argsTable.table, e.args)
	return c.Invoke(e.routine.body)
}
