package scripts

import (
	"fmt"
	"log/slog"
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// An Engine caches and runs a server's scripts.
type Engine struct {
	budget  *memory.Budget
	log     *slog.Logger
	machine *sandbox.Machine
	entry   func(sandbox.Call)
	cache   cache
	nested  dispatch.Script
	output  output
	stops   chan stopRequest

	execution
	keysTable, argsTable arguments
	// These are the arguments of the latest redis.call, and the digits of its numbers.
	words  [][]byte
	digits []byte
}

// An execution is the state of the script that is running.
type execution struct {
	call       *command.Call
	script     *script
	keys, args [][]byte
	// clientRESP3 is the protocol of the result. The script chooses that of its commands.
	clientRESP3 bool
	held        int64 // by the script itself, when it was last weighed
	busy        bool
	abandoned   bool
	result      []byte
	fault       any // a command's panic
}

// New returns an Engine that tells scripts of the given version of Redis.
func New(budget *memory.Budget, log *slog.Logger, version string) *Engine {
	e := &Engine{budget: budget, log: log, stops: make(chan stopRequest), cache: cache{memory: budget.NewBuffer(memory.Output)}}
	e.cache.flush()
	e.machine = sandbox.New(limits{e}, map[string]sandbox.Library{"redis": e.library(version)})
	e.keysTable, e.argsTable = newArguments(e.machine, "KEYS"), newArguments(e.machine, "ARGV")
	e.entry = e.enter
	e.output.machine, e.nested.Reply.Sink = e.machine, &e.output
	return e
}

func (e *Engine) run(c *command.Call, s *script, keys, args [][]byte) (err error) {
	if c.Session.WantsDebugger {
		return errNoDebugger
	}
	e.cache.use(s)
	readOnly, mustWrite := c.Command.Flags&command.ReadOnly != 0, s.declared && !s.noWrites
	if readOnly && mustWrite {
		return command.Error("ERR Can not execute a script with write flag using *_ro command.")
	}
	e.execution = execution{call: c, script: s, keys: keys, args: args, clientRESP3: c.Reply.RESP3}
	e.nested.ReadOnly, e.nested.AllowOOM, e.nested.Reply.RESP3 = readOnly || s.noWrites, s.allowOOM, false
	defer e.reset()
	var failure *sandbox.Failure
	e.nested.Run(c, func() {
		if mustWrite {
			err = e.nested.CheckWrite(true)
		}
		if err == nil {
			failure = e.machine.Run(e.entry)
		}
	})
	switch result := e.result; {
	case e.fault != nil:
		panic(e.fault)
	case err != nil:
		return err
	case e.abandoned: // nothing that shared its locks is journalled, so nothing is acknowledged
		c.Reply.Take()
		c.Reply.Muted, c.Session.Closing = true, true
	case failure != nil:
		return e.nested.Fail(c, describe(failure, s))
	case result[0] == '-':
		return e.nested.Fail(c, string(result[1:len(result)-len("\r\n")]))
	default:
		for piece := range slices.Chunk(result, resp.PieceSize) {
			c.Reply.Raw(view(piece))
		}
	}
	return nil
}

// enter runs inside the sandbox, so that arguments and the result count against its limits.
func (e *Engine) enter(c sandbox.Call) {
	e.keysTable.fill(c, e.keys)
	e.argsTable.fill(c, e.args)
	result := c.Invoke(e.script.Function)
	w := resultWriter{c, e.call.Reply, e.call.Reply.RESP3}
	w.RESP3 = e.clientRESP3
	w.write(result, 0)
	e.result = e.output.take(w.Writer)
	c.Work(0) // it may not have fitted
}

func stringOf(c sandbox.Call, bytes []byte) lua.LValue {
	c.Reserve(len(bytes))
	return lua.LString(bytes)
}

// reset lets go of all that a script held.
func (e *Engine) reset() {
	if e.busy {
		dispatch.LockerOf(e.call).EndBusy(e.abandoned)
		e.log.Warn("The slow script has ended", "sha1", string(e.script.name[:]))
	}
	e.keysTable.empty()
	e.argsTable.empty()
	e.output = output{machine: e.machine}
	e.nested.Reply.Take()
	e.nested.Reply.Shrink()
	e.execution = execution{}
}

func describe(failure *sandbox.Failure, s *script) string {
	text, isText := sandbox.AsString(failure.Value)
	switch t, isTable := failure.Value.(*lua.LTable); {
	case failure.Stopped != nil:
		text = failure.Stopped.Error()
	case isTable:
		if text, isText = sandbox.AsString(t.RawGetString("err")); !isText {
			text = "ERR unknown error"
		}
	case isText:
		text = "ERR " + clip(text)
	default:
		text = "ERR " + failure.Value.String()
	}
	if failure.Line == 0 {
		return clip(text)
	}
	return fmt.Sprintf("%s script: %s, on @%s:%d.", clip(text), s.name, failure.Source, failure.Line)
}

// clip bounds a line of a reply or of the log, which is copied several times.
func clip(line string) string { return line[:min(len(line), resp.PieceSize)] }

// view returns bytes as a string, which must not be kept.
func view(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// bytesOf returns text as bytes, which must not be changed. They are not nil, which
// handlers take for an absent argument.
func bytesOf(text string) []byte {
	if text == "" {
		return []byte{}
	}
	return unsafe.Slice(unsafe.StringData(text), len(text))
}
