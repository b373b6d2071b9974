package server

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

var errKilled = errors.New("killed by a client")

// otherClientCommands returns the subcommands of CLIENT that reach other connections.
func (s *Server) otherClientCommands() []command.Command {
	const types = "TYPE <NORMAL|MASTER|REPLICA|PUBSUB>"
	return []command.Command{
		{Name: "list", Arity: -2, Flags: command.Admin, Run: s.listClients,
			Syntax: "[" + types + "] [ID client-id [client-id ...]]", Summary: "Describes connections."},
		{Name: "kill", Arity: -3, Flags: command.Admin | command.Alone, Run: s.killClients,
			Syntax:  "[ip:port] [ID client-id] [" + types + "] [USER username] [ADDR ip:port] [LADDR ip:port] [SKIPME <YES|NO>] [MAXAGE seconds]",
			Summary: "Closes connections."},
		{Name: "pause", Arity: -3, Flags: command.Admin | command.AllShards, Run: s.pauseClients,
			Syntax: "timeout [WRITE|ALL]", Summary: "Makes commands wait for some milliseconds."},
		{Name: "unpause", Arity: 2, Flags: command.Admin | command.Alone, Run: s.unpauseClients, Summary: "Ends a pause."},
		{Name: "unblock", Arity: -3, Flags: command.Admin, Run: s.unblockClient,
			Syntax: "client-id [TIMEOUT|ERROR]", Summary: "Ends the wait of a blocking command."},
	}
}

// A selection is the conditions that a client must all meet.
type selection []func(*client) bool

func (s *Server) selected(conditions selection) []*client {
	return slices.DeleteFunc(s.allClients(), func(c *client) bool {
		return slices.ContainsFunc(conditions, func(holds func(*client) bool) bool { return !holds(c) })
	})
}

func parseClientType(a *command.Args) func(*client) bool {
	name := a.Bytes()
	switch strings.ToLower(string(name)) {
	case "normal":
		return func(c *client) bool { return !c.Subscribed() && c.published().peer == noPeer }
	case "pubsub":
		return (*client).Subscribed
	case "master":
		return func(c *client) bool { return c.published().peer == primaryPeer }
	case "replica", "slave":
		return func(c *client) bool { return c.published().peer == replicaPeer }
	default:
		a.Fail(command.Errorf("ERR Unknown client type '%s'", command.Excerpt(name)))
	}
	return func(*client) bool { return false }
}

func (s *Server) listClients(c *command.Call) error {
	var conditions selection
	switch a := &c.Args; {
	case a.Len() == 2 && a.Word("TYPE"):
		conditions = selection{parseClientType(a)}
	case a.Len() > 1 && a.Word("ID"):
		ids := map[int64]bool{}
		for a.More() {
			ids[a.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR Invalid client ID"))] = true
		}
		conditions = selection{func(c *client) bool { return ids[c.id] }}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	publishCaller(c)
	var text []byte
	for _, client := range s.selected(conditions) {
		text = client.describe(text)
	}
	c.Reply.Text(string(text))
	return nil
}

func hasAddress(of func(*client) string, address []byte) func(*client) bool {
	return func(c *client) bool { return of(c) == string(address) }
}

func parseKillFilters(a *command.Args, caller *client) selection {
	filters := map[string]func(*client) bool{} // a repeated one replaces the earlier
	skipCaller := func(c *client) bool { return c != caller }
	filters["skipme"] = skipCaller
	for a.More() {
		if a.Len() < 2 {
			a.Fail(command.ErrSyntax)
		}
		switch name := strings.ToLower(string(a.Bytes())); name {
		case "id":
			id := a.IntIn(1, math.MaxInt64, command.Error("ERR client-id should be greater than 0"))
			filters[name] = func(c *client) bool { return c.id == id }
		case "maxage":
			age := a.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR maxage is not an integer or out of range"))
			if age <= 0 {
				a.Fail(command.Error("ERR maxage should be greater than 0"))
			}
			filters[name] = func(c *client) bool { return c.age() >= age }
		case "type":
			filters[name] = parseClientType(a)
		case "addr":
			filters[name] = hasAddress((*client).address, a.Bytes())
		case "laddr":
			filters[name] = hasAddress((*client).localAddress, a.Bytes())
		case "user":
			user := a.Bytes()
			if !caller.server.users.Exists(string(user)) {
				a.Fail(command.Errorf("ERR No such user '%s'", command.Excerpt(user)))
			}
			filters[name] = func(c *client) bool { return c.login.Name() == string(user) }
		case "skipme":
			if filters[name] = skipCaller; a.Word("NO") {
				delete(filters, name)
			} else if !a.Word("YES") {
				a.Fail(command.ErrSyntax)
			}
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	return slices.Collect(maps.Values(filters))
}

func (s *Server) killClients(c *command.Call) error {
	caller, byAddress := clientOf(c), c.Args.Len() == 1
	var conditions selection
	if byAddress {
		conditions = selection{hasAddress((*client).address, c.Args.Bytes())}
	} else {
		conditions = parseKillFilters(&c.Args, caller)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	victims := s.selected(conditions)
	closeClients(c, victims, errKilled)
	switch {
	case !byAddress:
		c.Reply.Int(len(victims))
	case len(victims) == 0:
		return command.Error("ERR No such client")
	default:
		c.Reply.OK()
	}
	return nil
}
