package scripts

import (
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A routine is a script or a function.
type routine struct {
	flags
	// label names it in errors and in the log.
	label string
	body  *lua.LFunction
}

// A runner runs routines on a Lua machine, one at a time. Scripts have one and functions another.
type runner struct {
	budget  *memory.Budget
	log     *slog.Logger
	machine *sandbox.Machine
	// invoke hands the routine its keys and arguments, and returns its result.
	invoke func(sandbox.Call) lua.LValue
	entry  func(sandbox.Call)
	nested dispatch.Script
	output output
	stops  chan stopRequest
	// busyError is what other clients are told while slow is set.
	busyError error
	slow      atomic.Pointer[slowCall]

	execution
	// These are the arguments of the latest redis.call, and the digits of its numbers.
	words  [][]byte
	digits []byte
}

// An execution is the state of the routine that is running.
type execution struct {
	call       *command.Call
	routine    *routine
	request    [][]byte // the client's whole command
	keys, args [][]byte
	// clientRESP3 is the protocol of the result. The routine chooses that of its commands.
	clientRESP3 bool
	held        int64 // by the routine itself, when it was last weighed
	abandoned   bool
	result      []byte
	fault       any // a command's panic
}

func newRunner(budget *memory.Budget, log *slog.Logger, killCommand string) *runner {
	r := &runner{budget: budget, log: log, stops: make(chan stopRequest)}
	r.busyError = command.Errorf("BUSY Redis is busy running a script. You can only call %s or SHUTDOWN NOSAVE.", killCommand)
	r.entry, r.nested.Reply.Sink = r.enter, &r.output
	return r
}

func (r *runner) start(host sandbox.Host, api sandbox.Library, invoke func(sandbox.Call) lua.LValue) {
	r.machine = sandbox.New(host, map[string]sandbox.Library{"redis": api})
	r.output.machine, r.invoke = r.machine, invoke
}

func (r *runner) run(c *command.Call, called *routine, keys, args [][]byte) (err error) {
	readOnly, mustWrite := c.Command.Flags&command.ReadOnly != 0, called.flags&(declared|noWrites) == declared
	if called.flags&noCluster != 0 && c.Settings().ClusterEnabled {
		return command.Error("ERR Can not run script on cluster, 'no-cluster' flag is set.")
	}
	if readOnly && mustWrite {
		return command.Error("ERR Can not execute a script with write flag using *_ro command.")
	}
	r.execution = execution{call: c, routine: called, request: c.Args.All(), keys: keys, args: args, clientRESP3: c.Reply.RESP3}
	r.nested.ReadOnly, r.nested.AllowOOM, r.nested.Reply.RESP3 = readOnly || called.flags&noWrites != 0, called.flags&allowOOM != 0, false
	r.nested.OneSlot = called.flags&(declared|allowCrossSlot) == declared
	defer r.reset()
	var failure *sandbox.Failure
	r.nested.Run(c, func() {
		if mustWrite {
			err = r.nested.CheckWrite(true)
		}
		if err == nil {
			failure = r.machine.Run(r.entry)
		}
	})
	switch result := r.result; {
	case r.fault != nil:
		panic(r.fault)
	case err != nil:
		return err
	case r.abandoned: // nothing that shared its locks is journalled, so nothing is acknowledged
		c.Reply.Take()
		c.Reply.Muted, c.Session.Closing = true, true
	case failure != nil:
		return r.nested.Fail(c, describe(failure, called.label))
	case result[0] == '-':
		return r.nested.Fail(c, string(result[1:len(result)-len("\r\n")]))
	default:
		for piece := range slices.Chunk(result, resp.PieceSize) {
			c.Reply.Raw(view(piece))
		}
	}
	return nil
}

// enter runs inside the sandbox, so that arguments and the result count against its limits.
func (r *runner) enter(c sandbox.Call) {
	result := r.invoke(c)
	w := resultWriter{c, r.call.Reply, r.call.Reply.RESP3}
	w.RESP3 = r.clientRESP3
	w.write(result, 0)
	r.result = r.output.take(w.Writer)
	c.Work(0) // it may not have fitted
}

func stringOf(c sandbox.Call, bytes []byte) lua.LValue {
	c.Reserve(len(bytes))
	return lua.LString(bytes)
}

// reset lets go of all that a script held.
func (r *runner) reset() {
	if r.slow.Swap(nil) != nil {
		dispatch.LockerOf(r.call).EndBusy(r.abandoned)
		r.log.Warn("The slow script has ended", "name", r.routine.label)
	}
	r.output = output{machine: r.machine}
	r.nested.Reply.Take()
	r.nested.Reply.Shrink()
	r.execution = execution{}
}

func describe(failure *sandbox.Failure, label string) string {
	if failure.Line == 0 {
		return message(failure)
	}
	return fmt.Sprintf("%s script: %s, on @%s:%d.", message(failure), label, failure.Source, failure.Line)
}

func message(failure *sandbox.Failure) string {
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
	return clip(text)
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
