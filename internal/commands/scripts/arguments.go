package scripts

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/sandbox"
)

const usualArguments = 8

// arguments is KEYS or ARGV.
type arguments struct {
	table *lua.LTable
	blank lua.LTable // its copies are empty, and share its room
}

func newArguments(m *sandbox.Machine, name string) arguments {
	table := m.NewGlobal(name, usualArguments)
	return arguments{table, *table}
}

func fill(c sandbox.Call, table *lua.LTable, words [][]byte) *lua.LTable {
	for i, word := range words {
		c.SetElement(table, i+1, stringOf(c, word))
	}
	return table
}

// empty undoes whatever a script has done to the table, and lets go of what the room held.
func (a *arguments) empty() {
	*a.table = a.blank
	a.table.RawSetInt(usualArguments, lua.LNil) // and all before it
	*a.table = a.blank
}
