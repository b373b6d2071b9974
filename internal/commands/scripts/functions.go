package scripts

import (
	"errors"
	"log/slog"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/sandbox"
	"github.com/bitloom/bitloom/internal/store/library"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// loadTimeout is how long a client's library may take to register its functions.
	loadTimeout = 500 * time.Millisecond
	// functionSize is about what a registered function holds besides its code, name and description.
	functionSize = 256
	// callGarbage stands for the small allocations of a call, which the machine does not count.
	callGarbage = 1 << 10
)

// Functions compiles libraries and runs their functions. The keyspace holds the libraries.
type Functions struct {
	// mu guards the machine, because a replica compiles a full copy while it serves the old data.
	mu sync.Mutex
	*runner
	setup   *sandbox.Setup
	loading *load // nil while no library loads
	// unweighed is about what calls have allocated since the budget was last asked.
	unweighed int64
}

// A function is a routine that a library has registered.
type function struct {
	routine
	description *string
}

func (f *function) Name() string { return f.label }

// A load is a library that is registering its functions.
type load struct {
	library.Library
	names     map[string]bool
	callbacks []lua.LValue
	// stored is set if it comes from a file or a primary. It was accepted once, so it has no time limit.
	stored bool
}

func newFunctions(budget *memory.Budget, log *slog.Logger, version string) *Functions {
	f := &Functions{runner: newRunner(budget, log, "FUNCTION KILL")}
	f.start(functionLimits{f}, f.api(version), f.invokeFunction)
	api := f.basicAPI(version)
	api["register_function"] = f.register
	f.setup = f.machine.NewSetup(map[string]sandbox.Library{"redis": api})
	return f
}

// CompileStored compiles a library of a snapshot.
func (f *Functions) CompileStored(source []byte) (*library.Library, error) {
	return f.compile(source, true)
}

func (f *Functions) compile(source []byte, stored bool) (*library.Library, error) {
	name, body, err := cutMetadata(source)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	l := &load{Library: library.Library{Name: name}, names: map[string]bool{}, stored: stored}
	f.loading, f.held = l, 0
	defer func() { f.loading = nil }()

	program, err := f.setup.Compile("user_function", view(body), func(bytes int) error {
		if stored {
			return f.budget.Ask(memory.Replay, int64(bytes))
		}
		return f.spareFresh(bytes)
	})
	if errors.Is(err, errMemory) || errors.Is(err, memory.ErrFull) {
		return nil, err
	} else if err != nil {
		return nil, command.Errorf("ERR Error compiling function: %s", err)
	}
	if failure := f.setup.Run(program); failure != nil {
		return nil, command.Errorf("ERR Error registering functions: %s", message(failure))
	} else if len(l.Functions) == 0 {
		return nil, command.Error("ERR No functions registered")
	}
	l.Source, l.Size = string(source), l.Size+len(source)+program.Size+f.machine.Retained(l.callbacks...)
	return new(l.Library), nil
}

// functionLimits are the limits of a function, or of a library while it loads.
type functionLimits struct{ *Functions }

func (l functionLimits) Afford(growth, more int64, collected bool) error {
	if l.loading != nil && l.loading.stored {
		return l.budget.Ask(memory.Replay, more)
	}
	return limits{l.runner}.Afford(growth, more, collected)
}

func (l functionLimits) Poll(elapsed time.Duration) error {
	switch {
	case l.loading == nil:
		return limits{l.runner}.Poll(elapsed)
	case elapsed > loadTimeout && !l.loading.stored:
		return command.Error("ERR FUNCTION LOAD timeout")
	}
	return nil
}

func (f *Functions) fcall(c *command.Call) error {
	name, keys, args := parseCall(&c.Args, command.Error("ERR Bad number of keys provided"))
	called, found := c.Tx.Store().Libraries().Function(view(name)).(*function)
	if !found {
		return command.Error("ERR Function not found")
	} else if err := c.Args.Done(); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// A function can keep what it allocates in its library's variables, where only the real heap shows it.
	if f.unweighed += f.machine.Spent() + callGarbage; f.unweighed >= memory.SmallAllocation {
		if f.budget.Ask(memory.Work, min(f.unweighed, minMemory)) != nil {
			return errMemory
		}
		f.unweighed = 0
	}
	return f.run(c, &called.routine, keys, args)
}

// invokeFunction makes new tables, because a function may keep them.
func (f *Functions) invokeFunction(c sandbox.Call) lua.LValue {
	return c.Invoke(f.routine.body, fill(c, c.NewArray(len(f.keys)), f.keys), fill(c, c.NewArray(len(f.args)), f.args))
}
