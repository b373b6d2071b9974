package admin

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// Clients look for RedisBloom by this name before they use filters and sketches, which are built in.
// The version is that of the RedisBloom whose replies they give: 8.8.0.
const (
	ModuleName    = "bf"
	ModuleVersion = 80800
)

var module = command.Command{Name: "module", Arity: -2, Summary: "Reports what is built in.", Subcommands: []command.Command{
	{Name: "list", Arity: 2, Flags: command.Admin, Summary: "Names `bf`, since filters and sketches are built in.",
		Run: func(c *command.Call) error { ListModules(c.Reply); return nil }},
}}

// ListModules writes the reply of MODULE LIST, which is also a part of HELLO's.
func ListModules(w *resp.Writer) {
	w.Array(1)
	w.Map(4)
	w.BulkString("name")
	w.BulkString(ModuleName)
	w.BulkString("ver")
	w.Int(ModuleVersion)
	w.BulkString("path")
	w.BulkString("")
	w.BulkString("args")
	w.Array(0)
}
