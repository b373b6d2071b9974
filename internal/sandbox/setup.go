package sandbox

import lua "github.com/yuin/gopher-lua"

// A Setup is the few globals that a program has while it defines functions for later. Once it
// has ended, those functions see the machine's usual globals.
type Setup struct {
	m       *Machine
	globals *lua.LTable
}

// NewSetup returns a Setup with only the given libraries.
func (m *Machine) NewSetup(libraries map[string]Library) Setup {
	globals := m.root.NewTable()
	globals.Metatable = m.globals.Metatable
	for name, library := range libraries {
		members := m.table(library)
		members.Metatable = m.globals.Metatable
		globals.RawSetString(name, m.freeze(members))
	}
	return Setup{m, globals}
}

// Compile is the Machine's, for a program that looks up its globals as it runs.
func (s Setup) Compile(name, source string, reserve func(bytes int) error) (Program, error) {
	return s.m.compile(name, source, reserve, new(rewriter))
}

// Run runs a program from Compile, and returns how it failed, if it did.
func (s Setup) Run(program Program) *Failure {
	exchange := func() { *s.m.globals, *s.globals = *s.globals, *s.m.globals }
	exchange()
	defer exchange()
	return s.m.Run(func(c Call) { c.Invoke(program.Function) })
}
