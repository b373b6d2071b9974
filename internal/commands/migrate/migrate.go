// Package migrate implements MIGRATE, which moves keys to another server as RESTORE commands.
package migrate

import (
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Family is MIGRATE. It holds no shard while it connects. Then it holds those of its keys until the
// target has answered, so that no client sees a key in both servers or in neither.
var Family = command.Family{Group: "generic", ACL: "keyspace", Commands: []command.Command{
	{Name: "migrate", Arity: -6, Flags: command.Write | command.Dangerous | command.Alone, Keys: command.Keys{First: 3, Last: 3, Step: 1, Find: withListedKeys},
		Use: command.Takes, Replica: command.Redis70, SecretFrom: syntax.After(isAuth), ReadAhead: command.ReadWhole, Run: migrate,
		Syntax:  "host port key database timeout [COPY] [REPLACE] [AUTH password|AUTH2 username password] [KEYS key [key ...]]",
		Summary: "Moves or copies keys to another server."},
}}

const optionsAt = 6

var optionsWithValues = []syntax.Option{{Word: "AUTH", Values: 1}, {Word: "AUTH2", Values: 2}, {Word: "KEYS", Values: 1}}

// withListedKeys adds the keys after KEYS, which take the place of an empty first key.
func withListedKeys(args [][]byte, fixed command.KeyRange) (first, second command.KeyRange) {
	word, at := syntax.NextOption(args, optionsAt, optionsWithValues)
	for word != "" && word != "KEYS" {
		word, at = syntax.NextOption(args, at+1, optionsWithValues)
	}
	if word == "" {
		return fixed, second
	}
	if len(args[fixed.From]) > 0 {
		first = fixed
	}
	return first, command.KeyRange{From: at, To: len(args)}
}

func isAuth(arg []byte) bool { return command.IsWord(arg, "AUTH") || command.IsWord(arg, "AUTH2") }

type options struct {
	address       string
	timeout       time.Duration
	names         [][]byte
	greeting      [][][]byte // AUTH and SELECT
	copy, replace bool
}

func parseOptions(a *command.Args) (o options) {
	host, port, key := a.Bytes(), a.Bytes(), a.Bytes()
	db, millis := a.Int(), a.Int()
	if millis <= 0 {
		millis = 1000
	}
	o.address, o.names = net.JoinHostPort(string(host), string(port)), [][]byte{key}
	o.timeout = time.Duration(min(millis, 1<<32)) * time.Millisecond
	for a.More() {
		switch {
		case a.Word("COPY"):
			o.copy = true
		case a.Word("REPLACE"):
			o.replace = true
		case a.Word("AUTH"):
			o.greeting = [][][]byte{{[]byte("AUTH"), a.Bytes()}}
		case a.Word("AUTH2"):
			o.greeting = [][][]byte{{[]byte("AUTH"), a.Bytes(), a.Bytes()}}
		case !a.Word("KEYS"):
			a.Fail(command.ErrSyntax)
		case len(key) > 0:
			a.Fail(command.Error("ERR When using MIGRATE KEYS option, the key argument must be set to the empty string"))
		default:
			o.names = a.Rest()
		}
	}
	o.greeting = append(o.greeting, [][]byte{[]byte("SELECT"), strconv.AppendInt(nil, db, 10)})
	return o
}

// encodeGreeting returns copies, which outlive the arguments.
func (o options) encodeGreeting() (commands [][]byte) {
	for _, args := range o.greeting {
		commands = append(commands, resp.AppendCommand(nil, args...))
	}
	return commands
}

func migrate(c *command.Call) error {
	o := parseOptions(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	to := claim(c, o)
	if to == nil && c.MayBlock() && slices.ContainsFunc(o.names, func(name []byte) bool { return c.Tx.Exists(c.Tx.Store().Key(name)) }) {
		return connectFirst(c, o)
	}
	defer func() { to.close() }()
	var keys []keyspace.Key
	for _, name := range o.names {
		if key := c.Tx.Store().Key(name); c.Tx.CountRead(key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		c.Reply.Status("NOKEY")
		return nil
	}
	if to == nil { // a transaction or a script cannot wait
		var err error
		if to, err = connect(o.address, o.timeout, o.encodeGreeting()); err != nil {
			return err
		}
	}
	var refusal error
	for _, key := range keys {
		switch refused, err := move(c, to, key, o); {
		case err != nil:
			return err
		case refusal == nil:
			refusal = refused
		}
	}
	if refusal == nil {
		c.Reply.OK()
	}
	return refusal
}

// move deletes the key only once the target has taken it.
func move(c *command.Call, to *target, key keyspace.Key, o options) (refused, err error) {
	item, found := c.Tx.Get(key)
	if !found { // it was named twice
		return nil, nil
	}
	var ttl int64
	if item.Expiry != 0 {
		ttl = max(item.Expiry-c.Tx.Now(), 1)
	}
	restore := [][]byte{[]byte("RESTORE"), key.Name, strconv.AppendInt(nil, ttl, 10)}
	if refused, err = to.restore(restore, item, o.replace); refused == nil && err == nil && !o.copy {
		c.Tx.DeleteAsDel(key)
	}
	return refused, err
}
