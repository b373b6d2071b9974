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
	{Name: "readonly", Arity: 1, Flags: command.Fast | command.Alone, Run: redirect(command.Write),
		Summary: "After CLIENT CAPA redirect, lets the connection read from a replica."},
	{Name: "readwrite", Arity: 1, Flags: command.Fast | command.Alone, Run: redirect(command.Write | command.ReadOnly),
		Summary: "Undoes READONLY."},
	{Name: "asking", Arity: 1, Flags: command.Fast, Run: refuse, Summary: summary},
}}

// redirect is refused as in Redis, unless the client takes redirections.
func redirect(flags command.Flags) func(*command.Call) error {
	return func(c *command.Call) error {
		if c.Session.Redirected == 0 {
			return refuse(c)
		}
		c.Session.Redirected = flags
		c.Reply.OK()
		return nil
	}
}

func refuse(c *command.Call) error {
	if c.Session.InScript && c.Args.Word("RESET") {
		return command.ErrNotInScript
	}
	return command.Error("ERR This instance has cluster support disabled")
}
