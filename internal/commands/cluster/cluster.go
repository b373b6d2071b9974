// Package cluster tells the clients that ask that this server is not part of a cluster.
package cluster

import (
	"github.com/bitloom/bitloom/internal/command"
)

const summary = "Tells clients that this is not a cluster."

// Family is CLUSTER.
var Family = command.Family{Group: "server", Commands: []command.Command{
	{Name: "cluster", Arity: -2, Run: refuse, Syntax: "subcommand", Summary: summary},
}}

// Connection is the commands that would change how a cluster routes a connection.
var Connection = command.Family{Group: "connection", ACL: "connection", Commands: []command.Command{
	{Name: "readonly", Arity: 1, Flags: command.Fast, Run: refuse, Summary: summary},
	{Name: "readwrite", Arity: 1, Flags: command.Fast, Run: refuse, Summary: summary},
	{Name: "asking", Arity: 1, Flags: command.Fast, Run: refuse, Summary: summary},
}}

func refuse(c *command.Call) error {
	if c.Session.InScript && c.Args.Word("RESET") {
		return command.ErrNotInScript
	}
	return command.Error("ERR This instance has cluster support disabled")
}
