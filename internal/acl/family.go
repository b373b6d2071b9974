package acl

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

type handlers struct {
	*Users
	changed func(*command.Call)
}

// Family returns ACL. It calls changed after users may have lost channels or been deleted.
func (u *Users) Family(changed func(*command.Call)) command.Family {
	const admin = command.Admin | command.Alone
	h := handlers{u, changed}
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "acl", Arity: -2, Flags: command.NoScript, Summary: "Works on users.", Subcommands: []command.Command{
			{Name: "cat", Arity: -2, Run: h.listCategory,
				Syntax: "[category]", Summary: "Lists the categories, or the commands in one."},
			{Name: "deluser", Arity: -3, Flags: admin, SecretFrom: syntax.Always(2), Run: h.deleteUsers,
				Syntax: "username [username ...]", Summary: "Deletes users and closes their connections."},
			{Name: "dryrun", Arity: -4, Flags: admin, SecretFrom: syntax.Always(4), Run: h.dryRun,
				Syntax: "username command [arg [arg ...]]", Summary: "Says whether a user may run a command."},
			{Name: "genpass", Arity: -2, Run: generatePassword,
				Syntax: "[bits]", Summary: "Returns a random password, of 256 bits by default."},
			{Name: "getuser", Arity: 3, Flags: admin, SecretFrom: syntax.Always(2), Run: h.getUser,
				Syntax: "username", Summary: "Returns a user's flags, password hashes and rules."},
			{Name: "list", Arity: 2, Flags: admin, Run: h.list,
				Summary: "Returns every user as a line of an ACL file."},
			{Name: "load", Arity: 2, Flags: admin, Run: h.loadFile,
				Summary: "Replaces all users by those in the ACL file, or none."},
			{Name: "log", Arity: -2, Flags: admin, Run: h.showLog,
				Syntax: "[count|RESET]", Summary: "Returns or forgets the latest refusals."},
			{Name: "save", Arity: 2, Flags: admin, Run: h.saveFile,
				Summary: "Writes the users to the ACL file."},
			{Name: "setuser", Arity: -3, Flags: admin, SecretFrom: syntax.Always(2), Run: h.setUser,
				Syntax: "username [rule [rule ...]]", Summary: "Creates or changes a user, by all the rules or none."},
			{Name: "users", Arity: 2, Flags: admin, Run: h.listNames,
				Summary: "Returns the names of the users."},
			{Name: "whoami", Arity: 2, Run: whoAmI,
				Summary: "Returns the name of the connection's user."},
		}},
	}}
}

func (h handlers) listCategory(c *command.Call) error {
	names := categories
	if c.Args.Len() > 1 {
		return c.SubcommandError()
	}
	if c.Args.More() {
		category := c.Args.Bytes()
		if !slices.Contains(categories, lower(string(category))) {
			return command.Errorf("ERR Unknown category '%s'", command.Excerpt(category))
		}
		names = nil
		for _, i := range h.vocabulary.covered["@"+lower(string(category))] {
			names = append(names, h.vocabulary.entries[i].FullName())
		}
	}
	replyTexts(c.Reply, c.Reply.Array, names)
	return nil
}

func (h handlers) deleteUsers(c *command.Call) error {
	names := c.Args.Rest()
	if slices.ContainsFunc(names, func(name []byte) bool { return string(name) == DefaultName }) {
		return command.Error("ERR The 'default' user cannot be removed")
	}
	c.Reply.Int(h.remove(names))
	h.changed(c)
	return nil
}

func (h handlers) dryRun(c *command.Call) error {
	name, args := c.Args.Bytes(), c.Args.Rest()
	r, target := h.rulesOf(string(name)), c.Table().Find(args)
	switch {
	case r == nil:
		return command.Errorf("ERR User '%s' not found", command.Excerpt(name))
	case target == nil:
		return command.Errorf("ERR Command '%s' not found", command.Excerpt(args[0]))
	}
	if err := target.CheckArity(args); err != nil {
		return err
	}
	if v := r.check(h.vocabulary, target, args); v.foreseen() == permitted {
		c.Reply.OK()
	} else {
		c.Reply.BulkString(v.explain(string(name), target))
	}
	return nil
}

func generatePassword(c *command.Call) error {
	bits := int64(256)
	if c.Args.More() {
		bits = c.Args.Int()
	}
	switch {
	case len(c.Args.All()) > 3:
		return c.SubcommandError()
	case c.Args.Err() != nil:
		return c.Args.Err()
	case bits < 1 || bits > 4096:
		return command.Error("ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096")
	}
	random := make([]byte, (bits+7)/8)
	_, _ = rand.Read(random) // it never fails
	c.Reply.BulkString(hex.EncodeToString(random)[:(bits+3)/4])
	return nil
}

func (h handlers) getUser(c *command.Call) error {
	if r := h.rulesOf(string(c.Args.Bytes())); r != nil {
		r.reply(c.Reply)
	} else {
		c.Reply.Null()
	}
	return nil
}

func (h handlers) list(c *command.Call) error {
	replyTexts(c.Reply, c.Reply.Array, h.lines())
	return nil
}

func (h handlers) listNames(c *command.Call) error {
	replyTexts(c.Reply, c.Reply.Array, slices.Sorted(maps.Keys(h.snapshot())))
	return nil
}

const errNoFile command.Error = "ERR This Redis instance is not configured to use an ACL file. You may want to specify " +
	"users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) " +
	"in order to store users in the Redis configuration."

func (h handlers) loadFile(c *command.Call) error {
	if c.Settings().ACLFile == "" {
		return errNoFile
	}
	if err := h.load(); err != nil {
		return command.Errorf("ERR %v. The users are as they were", err)
	}
	c.Reply.OK()
	h.changed(c)
	return nil
}

func (h handlers) saveFile(c *command.Call) error {
	if c.Settings().ACLFile == "" {
		return errNoFile
	}
	if err := h.save(); err != nil {
		return command.Errorf("ERR There was an error trying to save the ACLs: %v", err)
	}
	c.Reply.OK()
	return nil
}

func (h handlers) showLog(c *command.Call) error {
	count := int64(10)
	switch {
	case c.Args.Len() > 1:
		return c.SubcommandError()
	case c.Args.Word("RESET"):
		h.log.reset()
		c.Reply.OK()
		return nil
	case c.Args.More():
		count = max(c.Args.Int(), 0)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	h.log.reply(c.Reply, count)
	return nil
}

func (h handlers) setUser(c *command.Call) error {
	name, words := string(c.Args.Bytes()), []string(nil)
	for _, word := range c.Args.Rest() {
		words = append(words, string(word))
	}
	err := h.set(name, words)
	if bad, ok := errors.AsType[*ruleError](err); ok {
		return bad.reply()
	} else if err != nil {
		return err
	}
	c.Reply.OK()
	h.changed(c)
	return nil
}

func whoAmI(c *command.Call) error {
	c.Reply.BulkString(c.Session.Guard.(*Login).Name())
	return nil
}
