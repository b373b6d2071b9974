package sandbox

import (
	"maps"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A Setup is the few globals that a program has while it defines functions for later. Once it
// has ended, those functions see the machine's usual globals.
type Setup struct {
	m       *Machine
	globals *lua.LTable
	bound   map[string]lua.LValue
	running bool
}

// NewSetup returns a Setup with only the given libraries. A member that the machine has too must do the same there.
func (m *Machine) NewSetup(libraries map[string]Library) *Setup {
	s := &Setup{m: m, globals: m.root.NewTable(), bound: maps.Clone(m.bound)}
	s.globals.Metatable = m.globals.Metatable
	for name, library := range libraries {
		members := m.table(library)
		members.Metatable = m.globals.Metatable
		s.globals.RawSetString(name, m.freeze(members))
	}
	for name, function := range m.bound {
		switch global, member, _ := strings.Cut(name, "."); {
		case strings.HasPrefix(name, helperMark):
		case libraries[global] == nil:
			s.bound[name] = s.withhold(global, function.(*lua.LFunction))
		case libraries[global][member] == nil:
			s.bound[name] = s.withhold(member, function.(*lua.LFunction))
		}
	}
	return s
}

// withhold returns a function that fails as a missing name does while the Setup runs.
func (s *Setup) withhold(name string, function *lua.LFunction) *lua.LFunction {
	return s.m.function(name, func(c Call) int {
		if s.running {
			c.failMissing(name)
		}
		return function.GFunction(c.LState)
	})
}

// Compile is the Machine's, for a program that starts with these globals.
func (s *Setup) Compile(name, source string, reserve func(bytes int) error) (Program, error) {
	return s.m.compile(name, source, reserve, s.bound)
}

// Run runs a program from Compile, and returns how it failed, if it did.
func (s *Setup) Run(program Program) *Failure {
	exchange := func() { *s.m.globals, *s.globals, s.running = *s.globals, *s.m.globals, !s.running }
	exchange()
	defer exchange()
	return s.m.Run(func(c Call) { c.Invoke(program.Function) })
}
