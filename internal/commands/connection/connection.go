// Package connection has the commands that work on connections: HELLO, AUTH, SELECT, CLIENT and the like.
package connection

import (
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/admin"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/observe/clients"
)

// A Client is the connection that a command came from.
type Client interface {
	clients.Client
	// Revoked reports whether its user is gone, or may not hear one of its subscriptions. Any goroutine may ask.
	Revoked() bool

	State() *clients.State
	// Publish brings what others see up to the running command.
	Publish(running *command.Command)
	Login() *acl.Login
	SetRESP3(on bool)
	SetMuted(muted bool)
	SkipReply()
	// Reset makes the connection as it was when it opened.
	Reset()
}

func clientOf(c *command.Call) Client { return c.Session.Host.(Client) }

// A Server is what the commands need besides their caller.
type Server struct {
	RedisVersion string
	Clients      *clients.Registry
	Users        *acl.Users
	Pause        *Pause
}

// Select is the one command of the family that a log holds.
var Select = command.Command{Name: "select", Arity: 2, Flags: command.Fast | command.Alone, Run: selectDB,
	Syntax: "index", Summary: "Switches to another database."}

// Family returns the commands, with the given further subcommands of CLIENT.
func (s *Server) Family(more []command.Command) command.Family {
	const (
		fast   = command.Fast
		opens  = fast | command.NoAuth | command.Alone
		closes = opens | command.Immediate | command.WhileSubscribed
	)
	return command.Family{Group: "connection", ACL: "connection", Commands: []command.Command{
		{Name: "hello", Arity: -1, Flags: opens, SecretFrom: secretInHello, Run: s.hello,
			Syntax: "[protover [AUTH username password] [SETNAME name]]", Summary: "Picks the protocol version and describes the server."},
		{Name: "auth", Arity: -2, Flags: opens, SecretFrom: syntax.Always(1), Run: s.auth,
			Syntax: "[username] password", Summary: "Logs in as a user, or as the default user."},
		{Name: "ping", Arity: -1, Flags: fast | command.WhileSubscribed | command.NeedsData, Run: ping,
			Syntax: "[message]", Summary: "Checks that the server answers."},
		{Name: "echo", Arity: 2, Flags: fast, Run: echo,
			Syntax: "message", Summary: "Returns its argument."},
		{Name: "quit", Arity: -1, Flags: closes, Run: quit,
			Summary: "Closes the connection."},
		{Name: "reset", Arity: 1, Flags: closes, Run: reset,
			Summary: "Makes the connection as it was when it opened."},
		Select,
		{Name: "client", Arity: -2, Flags: command.NoScript, KeepsCaching: true, Summary: "Works on connections.", Subcommands: slices.Concat(
			ownClientCommands, s.otherClientCommands(), more)},
	}}
}

const errHelloNeedsAuth command.Error = "NOAUTH HELLO must be called with the client already authenticated, " +
	"otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client " +
	"and select the RESP protocol version at the same time"

func (s *Server) auth(c *command.Call) error {
	client := clientOf(c)
	user, password := []byte(acl.DefaultName), c.Args.Bytes()
	if c.Args.More() {
		user, password = password, c.Args.Bytes()
	} else if s.Users.Passwordless() {
		return command.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if err := client.Login().Authenticate(c, user, password); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// secretInHello counts the leading words that fit HELLO [2|3] [SETNAME name] [AUTH].
func secretInHello(args [][]byte) int {
	at := 1
	is := func(word string) bool { return at < len(args) && command.IsWord(args[at], word) }
	if is("2") || is("3") {
		at++
	}
	if is("SETNAME") {
		at += 2
	}
	if is("AUTH") {
		at++
	}
	return at
}

func (s *Server) hello(c *command.Call) error {
	version, name := int64(2), []byte(nil)
	if c.Reply.RESP3 {
		version = 3
	}
	if c.Args.More() {
		version = c.Args.IntIn(math.MinInt64, math.MaxInt64, command.Error("ERR Protocol version is not an integer or out of range"))
	}
	if version != 2 && version != 3 {
		c.Args.Fail(command.Error("NOPROTO unsupported protocol version"))
	}
	var user, password []byte
	for c.Args.More() {
		switch {
		case c.Args.Len() >= 3 && c.Args.Word("AUTH"):
			user, password = c.Args.Bytes(), c.Args.Bytes()
		case c.Args.Len() >= 2 && c.Args.Word("SETNAME"):
			if name = c.Args.Bytes(); !isPlainWord(name) {
				c.Args.Fail(errClientName)
			}
		default:
			c.Args.Fail(command.Errorf("ERR Syntax error in HELLO option '%s'", command.Excerpt(c.Args.Bytes())))
		}
	}
	if c.Args.Err() == nil && user != nil {
		c.Args.Fail(clientOf(c).Login().Authenticate(c, user, password))
	}
	if c.Session.NeedsAuth() {
		c.Args.Fail(errHelloNeedsAuth)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if name != nil {
		clientOf(c).State().Name = string(name)
	}
	clientOf(c).SetRESP3(version == 3)
	s.describe(c, version)
	return nil
}

func (s *Server) describe(c *command.Call, protocol int64) {
	text := func(field, value string) { c.Reply.BulkString(field); c.Reply.BulkString(value) }
	number := func(field string, value int64) { c.Reply.BulkString(field); c.Reply.Int64(value) }
	c.Reply.Map(7)
	text("server", "redis") // client-side caches turn themselves off for any other name
	text("version", s.RedisVersion)
	number("proto", protocol)
	number("id", clientOf(c).Info().ID)
	text("mode", c.Settings().Mode())
	role := "master"
	if c.Tx.Store().Following() {
		role = "replica"
	}
	text("role", role)
	c.Reply.BulkString("modules")
	admin.ListModules(c.Reply)
}

func ping(c *command.Call) error {
	switch {
	case c.Args.Len() > 1:
		return c.ArityError()
	case c.Session.Subscribed && !c.Reply.RESP3:
		c.Reply.Bulks([][]byte{[]byte("pong"), slices.Concat(c.Args.Rest()...)})
	case c.Args.More():
		return echo(c)
	default:
		c.Reply.Status("PONG")
	}
	return nil
}

func echo(c *command.Call) error {
	c.Reply.Bulk(c.Args.Bytes())
	return nil
}

func quit(c *command.Call) error {
	c.Session.Closing = true
	c.Reply.OK()
	return nil
}

func selectDB(c *command.Call) error {
	if db, ok := resp.ParseInt(c.Args.All()[1]); ok && db != 0 && db == int64(int32(db)) && c.Settings().ClusterEnabled {
		return c.NotInCluster()
	}
	db := c.Args.Database()
	if err := c.Args.Done(); err != nil {
		return err
	}
	c.Tx.DB = db
	c.Reply.OK()
	return nil
}

func reset(c *command.Call) error {
	clientOf(c).Reset()
	c.Reply.Status("RESET")
	return nil
}
