package server

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
)

var connectionCommands = command.Family{Group: "connection", Commands: []command.Command{
	{Name: "hello", Arity: -1, Flags: command.Fast, Run: hello,
		Syntax: "[protover [AUTH username password] [SETNAME name]]", Summary: "Picks the protocol version and describes the server."},
	{Name: "ping", Arity: -1, Flags: command.Fast, Run: ping,
		Syntax: "[message]", Summary: "Checks that the server answers."},
	{Name: "echo", Arity: 2, Flags: command.Fast, Run: echo,
		Syntax: "message", Summary: "Returns its argument."},
	{Name: "quit", Arity: -1, Flags: command.Fast | command.Immediate, Run: quit,
		Summary: "Closes the connection."},
	{Name: "select", Arity: 2, Flags: command.Fast | command.Alone, Run: selectDB,
		Syntax: "index", Summary: "Switches to another database."},
	{Name: "client", Arity: -2, Summary: "Works on connections.", Subcommands: []command.Command{
		{Name: "id", Arity: 2, Run: clientID, Summary: "Returns the connection's number."},
		{Name: "getname", Arity: 2, Run: clientGetName, Summary: "Returns the connection's name."},
		{Name: "setname", Arity: 3, Run: clientSetName, Syntax: "name", Summary: "Names the connection."},
		{Name: "setinfo", Arity: 4, Run: clientSetInfo,
			Syntax: "<LIB-NAME name|LIB-VER version>", Summary: "Records which client library is in use."},
	}},
}}

const errClientName command.Error = "ERR Client names cannot contain spaces, newlines or special characters."

func hello(c *command.Call) error {
	version, name := int64(2), []byte(nil)
	if c.Reply.RESP3 {
		version = 3
	}
	if c.Args.More() {
		version = c.Args.IntIn(-1<<63, 1<<63-1, command.Error("ERR Protocol version is not an integer or out of range"))
	}
	if version != 2 && version != 3 {
		c.Args.Fail(command.Error("NOPROTO unsupported protocol version"))
	}
	user := []byte("default")
	for c.Args.More() {
		switch {
		case c.Args.Len() >= 3 && c.Args.Word("AUTH"):
			user, _ = c.Args.Bytes(), c.Args.Bytes() // with no password set, any will do
		case c.Args.Len() >= 2 && c.Args.Word("SETNAME"):
			if name = c.Args.Bytes(); !isPlainWord(name) {
				c.Args.Fail(errClientName)
			}
		default:
			c.Args.Fail(command.Errorf("ERR Syntax error in HELLO option '%s'", command.Excerpt(c.Args.Bytes())))
		}
	}
	if string(user) != "default" {
		c.Args.Fail(command.Error("WRONGPASS invalid username-password pair or user is disabled."))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if name != nil {
		clientOf(c).name = string(name)
	}
	c.Reply.RESP3 = version == 3
	describeServer(c, version)
	return nil
}

func describeServer(c *command.Call, protocol int64) {
	text := func(field, value string) { c.Reply.BulkString(field); c.Reply.BulkString(value) }
	number := func(field string, value int64) { c.Reply.BulkString(field); c.Reply.Int64(value) }
	c.Reply.Map(7)
	text("server", "redis") // client-side caches turn themselves off for any other name
	text("version", redisVersion)
	number("proto", protocol)
	number("id", clientOf(c).id)
	text("mode", "standalone")
	text("role", "master")
	c.Reply.BulkString("modules")
	c.Reply.Array(0)
}

func ping(c *command.Call) error {
	switch c.Args.Len() {
	case 0:
		c.Reply.Status("PONG")
		return nil
	case 1:
		return echo(c)
	}
	return c.ArityError()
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
	db := c.Args.Database()
	if err := c.Args.Done(); err != nil {
		return err
	}
	c.Tx.DB = db
	c.Reply.OK()
	return nil
}

func clientID(c *command.Call) error {
	c.Reply.Int64(clientOf(c).id)
	return nil
}

func clientGetName(c *command.Call) error {
	if name := clientOf(c).name; name != "" {
		c.Reply.BulkString(name)
	} else {
		c.Reply.Null()
	}
	return nil
}

func clientSetName(c *command.Call) error {
	name := c.Args.Bytes()
	if !isPlainWord(name) {
		return errClientName
	}
	clientOf(c).name = string(name)
	c.Reply.OK()
	return nil
}

func clientSetInfo(c *command.Call) error {
	attribute, text := c.Args.Bytes(), c.Args.Bytes()
	var field *string
	switch {
	case command.IsWord(attribute, "LIB-NAME"):
		field = &clientOf(c).libName
	case command.IsWord(attribute, "LIB-VER"):
		field = &clientOf(c).libVersion
	default:
		return command.Errorf("ERR Unrecognized option '%s'", command.Excerpt(attribute))
	}
	if !isPlainWord(text) {
		return command.Errorf("ERR %s cannot contain spaces, newlines or special characters.", attribute)
	}
	*field = string(text)
	c.Reply.OK()
	return nil
}

// isPlainWord reports whether text can stand in a space-separated list of clients.
func isPlainWord(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}
