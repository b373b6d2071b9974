package connection

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
)

// ownClientCommands are the subcommands of CLIENT that concern the caller alone.
var ownClientCommands = []command.Command{
	{Name: "id", Arity: 2, Run: clientID, Summary: "Returns the connection's number."},
	{Name: "info", Arity: 2, Run: clientInfo, Summary: "Describes the connection."},
	{Name: "getname", Arity: 2, Run: clientGetName, Summary: "Returns the connection's name."},
	{Name: "setname", Arity: 3, Run: clientSetName, Syntax: "name", Summary: "Names the connection."},
	{Name: "setinfo", Arity: 4, Run: clientSetInfo,
		Syntax: "<LIB-NAME name|LIB-VER version>", Summary: "Records which client library is in use."},
	{Name: "capa", Arity: -3, Flags: command.Alone, Run: clientCapa,
		Syntax: "capability [capability ...]", Summary: "Says what the client can do. With `redirect`, a replica sends it to the primary."},
	{Name: "reply", Arity: 3, Flags: command.Alone, Run: clientReply,
		Syntax: "<ON|OFF|SKIP>", Summary: "Turns replies on or off, or skips the next."},
	{Name: "no-touch", Arity: 3, Run: toggle(func(c *command.Call) *bool { return &c.Tx.NoTouch }),
		Syntax: "<ON|OFF>", Summary: "Keeps the connection's commands from counting as uses of keys."},
	{Name: "no-evict", Arity: 3, Flags: command.Admin, Run: toggle(func(c *command.Call) *bool { return &clientOf(c).State().NoEvict }),
		Syntax: "<ON|OFF>", Summary: "Sets a flag only, because Bitloom never evicts clients."},
}

// maxClientText bounds what a connection can store about itself.
const maxClientText = 64 << 10

const errClientName command.Error = "ERR Client names cannot contain spaces, newlines or special characters."

func clientID(c *command.Call) error {
	c.Reply.Int64(clientOf(c).Info().ID)
	return nil
}

func clientInfo(c *command.Call) error {
	c.Reply.Text(string(Describe(nil, publishCaller(c).Info())))
	return nil
}

// publishCaller brings what is shown of the caller up to the running command.
func publishCaller(c *command.Call) Client {
	clientOf(c).Publish(c.Command)
	return clientOf(c)
}

func clientGetName(c *command.Call) error {
	if name := clientOf(c).State().Name; name != "" {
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
	clientOf(c).State().Name = string(name)
	c.Reply.OK()
	return nil
}

func clientSetInfo(c *command.Call) error {
	attribute, text := c.Args.Bytes(), c.Args.Bytes()
	var field *string
	switch {
	case command.IsWord(attribute, "LIB-NAME"):
		field = &clientOf(c).State().LibName
	case command.IsWord(attribute, "LIB-VER"):
		field = &clientOf(c).State().LibVersion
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
	return len(text) <= maxClientText && !bytes.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}

// clientCapa ignores what it does not know, so that a client can offer the same to every server.
func clientCapa(c *command.Call) error {
	for _, capability := range c.Args.Rest() {
		if command.IsWord(capability, "redirect") && c.Session.Redirected == 0 {
			c.Session.Redirected = command.Write | command.ReadOnly
		}
	}
	c.Reply.OK()
	return nil
}

func clientReply(c *command.Call) error {
	switch {
	case c.Args.Word("ON"):
		clientOf(c).SetMuted(false)
		c.Reply.OK()
	case c.Args.Word("OFF"):
		clientOf(c).SetMuted(true)
	case c.Args.Word("SKIP"):
		clientOf(c).SkipReply()
	}
	return c.Args.Done()
}

func toggle(flag func(*command.Call) *bool) func(*command.Call) error {
	return func(c *command.Call) error {
		on := c.Args.Word("ON")
		if !on && !c.Args.Word("OFF") {
			return command.ErrSyntax
		}
		*flag(c) = on
		c.Reply.OK()
		return nil
	}
}
