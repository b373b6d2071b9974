// Package sandbox runs untrusted Lua 5.1 as Redis does, on gopher-lua's compiler and
// virtual machine.
//
// That machine neither limits memory nor agrees with Lua 5.1 everywhere. So a script's
// syntax tree is rewritten around the differences, the libraries are this package's
// own, and the machine is interrupted every few instructions to look at the clock and
// the heap. No instruction can allocate much, and library functions ask first.
//
// Every table that scripts share is frozen, so they cannot reach each other.
package sandbox

import (
	"time"

	lua "github.com/yuin/gopher-lua"
)

// maxDense is the index from which a table's elements are hashed. It bounds what
// one instruction can allocate, and how many nils gopher-lua scans for an array's length.
const maxDense = 1 << 16

// maxLitter is how much scripts allocate before the threads are replaced. gopher-lua does not
// clear a frame when its call returns, so an idle thread keeps closures and their tables alive.
const maxLitter = 16 << 20

func init() {
	lua.MaxArrayIndex = maxDense
	lua.CompatVarArg = false // Lua 5.0's arg table, built on every call
}

// A Host sets the limits of a running script. An error from it ends the script,
// whatever pcall and coroutines do.
type Host interface {
	// Poll is called about every millisecond.
	Poll(elapsed time.Duration) error
	// Afford returns an error if the script may not take more bytes, now that the heap has had this growth.
	// Just after a collection it must leave room for garbage, or the script would collect all the time.
	Afford(growth, more int64, collected bool) error
}

// A Library is Go functions and constants by name. Its values are Func or lua.LValue.
type Library map[string]any

// A Func is a function for scripts. It pushes its results and returns their number.
type Func = func(Call) int

// A Machine runs one script at a time.
type Machine struct {
	host    Host
	root    *lua.LState // runs nothing: it makes the threads
	main    *thread
	globals *lua.LTable
	// globalsView is _G.
	globalsView *lua.LTable
	frozen      map[*lua.LTable]*lua.LTable // the contents, by the empty table that scripts see
	bound       map[string]lua.LValue       // see bind
	// indexSparse is the __index of every overlay, and plainOverlay is for tables that have no metatable.
	indexSparse, plainOverlay lua.LValue

	meter
	json       jsonOptions
	litter     int64 // about the most that the threads still point to
	garbage    int64 // about the most that scripts have left since the last forced collection
	idle       []*thread
	depth      int // of pcall and coroutines
	running    *coroutine
	coroutines map[*coroutine]struct{} // those that have started and not ended
}

// New returns a machine with the standard libraries and the given ones.
func New(host Host, libraries map[string]Library) *Machine {
	m := &Machine{
		host:       host,
		root:       lua.NewState(lua.Options{SkipOpenLibs: true, CallStackSize: 1, RegistrySize: minRegisters}),
		frozen:     map[*lua.LTable]*lua.LTable{},
		bound:      map[string]lua.LValue{},
		coroutines: map[*coroutine]struct{}{},
	}
	m.indexSparse = m.function("index", indexSparse)
	m.plainOverlay = m.table(Library{"__index": m.indexSparse})
	m.globals = m.table(baseLibrary(m))
	m.bind("", m.globals)
	m.bind(helperMark, m.table(helpers, stringArithmetic))
	m.root.Env, m.root.G.MainThread = m.globals, m.root // or it keeps the first thread that runs
	for _, set := range []map[string]Library{standardLibraries(m), libraries} {
		for name, library := range set {
			members := m.table(library)
			m.bind(name+".", members)
			m.globals.RawSetString(name, m.freeze(members))
		}
	}
	m.globalsView = m.freeze(m.globals)
	m.globals.RawSetString("_G", m.globalsView)
	m.globals.Metatable = m.table(Library{"__index": missingGlobal})

	methods := Library{"__index": m.globals.RawGetString("string")}
	m.root.SetMetatable(lua.LString(""), m.table(methods, stringArithmetic, Library{"__metatable": m.freeze(m.table(methods))}))
	return m
}

func standardLibraries(m *Machine) map[string]Library {
	started := time.Now()
	return map[string]Library{
		"string": stringLibrary, "table": tableLibrary, "math": mathLibrary(), "coroutine": coroutineLibrary,
		"bit": bitLibrary, "struct": structLibrary, "cmsgpack": msgpackLibrary, "cjson": m.json.library(m),
		"os": {"clock": func(c Call) int { return c.ReturnNumber(time.Since(started).Seconds()) }},
	}
}

func (m *Machine) table(libraries ...Library) *lua.LTable {
	t := m.root.NewTable()
	for _, library := range libraries {
		for name, member := range library {
			if f, ok := member.(Func); ok {
				member = m.function(name, f)
			}
			t.RawSetString(name, member.(lua.LValue))
		}
	}
	return t
}

func (m *Machine) function(name string, f Func) *lua.LFunction {
	return m.root.NewFunction(func(l *lua.LState) int { return f(Call{l, m, name}) })
}

// freeze returns a table that reads as contents, and cannot be changed.
func (m *Machine) freeze(contents *lua.LTable) *lua.LTable {
	view := m.root.CreateTable(0, 0)
	view.Metatable = m.table(Library{"__index": contents, "__newindex": refuseChange, "__metatable": view})
	m.frozen[view] = contents
	return view
}

func refuseChange(c Call) int { return c.Fail("Attempt to modify a readonly table") }

func missingGlobal(c Call) int { return c.failMissing(c.String(2)) }

func (c Call) failMissing(name string) int {
	return c.Fail("Script attempted to access nonexistent global variable '%.200s'", name)
}

// NewGlobal returns a table that scripts know by name. The caller fills it for each, and empties it after.
func (m *Machine) NewGlobal(name string, room int) *lua.LTable {
	t := m.root.CreateTable(room, 0)
	m.globals.RawSetString(name, t)
	m.bound[name] = t
	return t
}

// Run runs entry within the host's limits, and returns how it failed, if it did.
func (m *Machine) Run(entry func(Call)) *Failure {
	m.meter, m.json = meter{fuel: fuelPerLook}, defaultJSON
	if m.main == nil { // only then has the garbage grown, and asking the host about it is dear
		m.collectLeftovers()
		m.main = m.newThread(maxFrames)
	}
	m.main.entry = entry
	m.main.Push(m.main.guard)
	failure := m.main.protect(0)
	if m.main.SetTop(0); failure != nil {
		failure.Stopped = m.stopped
	}
	if len(m.coroutines) > 0 {
		m.endCoroutines()
	}
	if m.litter += m.Spent(); m.litter > maxLitter {
		m.DropThreads()
	}
	return failure
}

// DropThreads lets go of whatever earlier scripts have left on the stacks.
func (m *Machine) DropThreads() {
	m.main, m.idle, m.litter, m.garbage = nil, nil, 0, m.garbage+m.litter
}
