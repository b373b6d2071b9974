package connection

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/observe/clients"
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

type condition func(clients.Client) bool

// A selection is the conditions that a client must all meet.
type selection []condition

func (s *Server) selected(conditions selection) []clients.Client {
	return slices.DeleteFunc(s.Clients.All(), func(c clients.Client) bool {
		return slices.ContainsFunc(conditions, func(holds condition) bool { return !holds(c) })
	})
}

func parseClientType(a *command.Args) condition {
	name := a.Bytes()
	switch strings.ToLower(string(name)) {
	case "normal":
		return func(c clients.Client) bool { return !c.Info().Subscribed && c.Info().Peer == clients.NoPeer }
	case "pubsub":
		return func(c clients.Client) bool { return c.Info().Subscribed }
	case "master":
		return func(c clients.Client) bool { return c.Info().Peer == clients.Primary }
	case "replica", "slave":
		return func(c clients.Client) bool { return c.Info().Peer == clients.Replica }
	default:
		a.Fail(command.Errorf("ERR Unknown client type '%s'", command.Excerpt(name)))
	}
	return func(clients.Client) bool { return false }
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
		conditions = selection{func(c clients.Client) bool { return ids[c.Info().ID] }}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	publishCaller(c)
	var text []byte
	for _, client := range s.selected(conditions) {
		text = Describe(text, client.Info())
	}
	c.Reply.Text(string(text))
	return nil
}

func hasAddress(address []byte) condition {
	return func(c clients.Client) bool { return c.Info().Address == string(address) }
}

func (s *Server) parseKillFilters(a *command.Args, caller clients.Client) selection {
	filters := map[string]condition{} // a repeated one replaces the earlier
	skipCaller := func(c clients.Client) bool { return c != caller }
	filters["skipme"] = skipCaller
	for a.More() {
		if a.Len() < 2 {
			a.Fail(command.ErrSyntax)
		}
		switch name := strings.ToLower(string(a.Bytes())); name {
		case "id":
			id := a.IntIn(1, math.MaxInt64, command.Error("ERR client-id should be greater than 0"))
			filters[name] = func(c clients.Client) bool { return c.Info().ID == id }
		case "maxage":
			age := a.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR maxage is not an integer or out of range"))
			if age <= 0 {
				a.Fail(command.Error("ERR maxage should be greater than 0"))
			}
			filters[name] = func(c clients.Client) bool { return c.Info().Age() >= age }
		case "type":
			filters[name] = parseClientType(a)
		case "addr":
			filters[name] = hasAddress(a.Bytes())
		case "laddr":
			address := string(a.Bytes())
			filters[name] = func(c clients.Client) bool { return c.Info().LocalAddress == address }
		case "user":
			user := a.Bytes()
			if !s.Users.Exists(string(user)) {
				a.Fail(command.Errorf("ERR No such user '%s'", command.Excerpt(user)))
			}
			filters[name] = func(c clients.Client) bool { return c.Info().User == string(user) }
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
		conditions = selection{hasAddress(c.Args.Bytes())}
	} else {
		conditions = s.parseKillFilters(&c.Args, caller)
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

// unblockClient, as in Redis, does not release a client that a pause holds.
func (s *Server) unblockClient(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	reason := dispatch.ErrTimedOut
	switch words := c.Args.All()[3:]; {
	case len(words) == 0, command.IsWord(words[0], "TIMEOUT"):
	case command.IsWord(words[0], "ERROR"):
		reason = command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return command.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id := c.Args.Int()
	if err := c.Args.Err(); err != nil {
		return err
	}
	target := s.Clients.Find(id)
	c.Reply.Bit(target != nil && target.Unblock(reason))
	return nil
}

// closeClients lets the caller, if it is among the victims, have its reply first.
func closeClients(c *command.Call, victims []clients.Client, reason error) {
	for _, victim := range victims {
		if victim == clientOf(c) {
			c.Session.Closing = true
		} else {
			victim.Kill(reason)
		}
	}
}

var errRevoked = errors.New("its user was deleted or lost a channel")

// CloseRevoked closes the connections that a change of users has shut out.
func (s *Server) CloseRevoked(c *command.Call) {
	closeClients(c, s.selected(selection{func(c clients.Client) bool { return c.(Client).Revoked() }}), errRevoked)
}
