package tracking

import (
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

// maxPrefixes bounds one client's prefixes: each is compared with all the others,
// and with every key that changes.
const maxPrefixes = 1024

// A Host is the connection of a session that may be tracked.
type Host interface {
	Tracking() *Client
	// Peer returns the connection with the given id, or nil.
	Peer(id int64) Conn
}

// Subcommands returns the subcommands of CLIENT that use t. It calls starting
// before any client's tracking is turned on.
func (t *Tracker) Subcommands(starting func()) []command.Command {
	return []command.Command{
		{Name: "tracking", Arity: -3, Flags: command.Alone,
			Run:     func(c *command.Call) error { starting(); return t.configure(c) },
			Syntax:  "<ON|OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
			Summary: "Turns invalidation messages for a client-side cache on or off."},
		{Name: "caching", Arity: 3, Run: caching,
			Syntax: "<YES|NO>", Summary: "Says whether the keys of the next command are tracked."},
		{Name: "getredir", Arity: 2, Run: getRedirect, Summary: "Returns the client that invalidations go to."},
		{Name: "trackinginfo", Arity: 2, Run: trackingInfo, Summary: "Describes the connection's tracking."},
	}
}

func clientOf(c *command.Call) *Client { return c.Session.Host.(Host).Tracking() }

// Executed remembers the keys that a command has read.
func (t *Tracker) Executed(c *command.Call) {
	client := clientOf(c)
	wanted := client.on && !client.broadcast && (client.optIn == client.caching || !client.optIn && !client.optOut)
	if wanted && c.Command.Flags&(command.ReadOnly|command.Scripted) == command.ReadOnly { // a script's own commands tell what it read
		keys, _ := c.Command.KeysIn(c.Args.All())
		t.remember(client, keys, c.Settings().TrackingTableMaxKeys)
	}
	if !c.Session.InTransaction() && !c.Command.KeepsCaching {
		client.caching = false
	}
}

func parseOptions(c *command.Call) (o options) {
	for a := &c.Args; a.More(); {
		switch {
		case a.Len() > 1 && a.Word("REDIRECT"):
			if o.redirect != nil {
				a.Fail(command.Error("ERR A client can only redirect to a single other client"))
			}
			o.redirectID = a.Int()
			if o.redirect = c.Session.Host.(Host).Peer(o.redirectID); o.redirect == nil {
				a.Fail(command.Error("ERR The client ID you want redirect to does not exist"))
			}
		case a.Word("PREFIX"):
			o.prefixes = append(o.prefixes, string(a.Bytes()))
		case a.Word("BCAST"):
			o.broadcast = true
		case a.Word("OPTIN"):
			o.optIn = true
		case a.Word("OPTOUT"):
			o.optOut = true
		case a.Word("NOLOOP"):
			o.noLoop = true
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	return o
}

func (t *Tracker) configure(c *command.Call) error {
	client, state, o := clientOf(c), c.Args.Bytes(), parseOptions(c)
	if err := c.Args.Done(); err != nil {
		return err
	}
	switch {
	case command.IsWord(state, "OFF"):
		t.Disable(client)
	case !command.IsWord(state, "ON"):
		return command.ErrSyntax
	default:
		if err := client.conflict(o); err != nil {
			return err
		}
		t.enable(client, o, c.Tx.Store().Budget)
		c.Session.Observed = true
	}
	c.Reply.OK()
	return nil
}

func (c *Client) conflict(o options) error {
	const switchAdvice = " before disabling tracking for this client, and then re-enabling it with a different mode."
	switch {
	case !o.broadcast && len(o.prefixes) > 0:
		return command.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case c.on && c.broadcast != o.broadcast:
		return command.Error("ERR You can't switch BCAST mode on/off" + switchAdvice)
	case o.broadcast && (o.optIn || o.optOut):
		return command.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case o.optIn && o.optOut:
		return command.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case o.optIn && c.optOut, o.optOut && c.optIn:
		return command.Error("ERR You can't switch OPTIN/OPTOUT mode" + switchAdvice)
	case len(c.prefixes)+len(o.prefixes) > maxPrefixes:
		return command.Errorf("ERR A client can track at most %d prefixes", maxPrefixes)
	}
	for i, prefix := range o.prefixes {
		if err := overlap(prefix, c.prefixes, "an existing"); err != nil {
			return err
		}
		if err := overlap(prefix, o.prefixes[i+1:], "another provided"); err != nil {
			return err
		}
	}
	return nil
}

func overlap(prefix string, others []string, which string) error {
	for _, other := range others {
		if strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) {
			return command.Errorf("ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.",
				prefix, which, other)
		}
	}
	return nil
}

func caching(c *command.Call) error {
	client, yes := clientOf(c), c.Args.Word("YES")
	switch {
	case !client.on:
		return command.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !client.optIn:
		return command.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case !yes && !c.Args.Word("NO"):
		return command.ErrSyntax
	case !yes && !client.optOut:
		return command.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	}
	client.caching = true
	c.Reply.OK()
	return nil
}

func getRedirect(c *command.Call) error {
	c.Reply.Int64(clientOf(c).Redirect())
	return nil
}

func trackingInfo(c *command.Call) error {
	client := clientOf(c)
	var flags []string
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"off", !client.on}, {"on", client.on}, {"bcast", client.broadcast},
		{"optin", client.optIn}, {"caching-yes", client.optIn && client.caching},
		{"optout", client.optOut}, {"caching-no", client.optOut && client.caching},
		{"noloop", client.noLoop}, {"broken_redirect", client.on && client.brokenRedirect.Load()},
	} {
		if flag.set {
			flags = append(flags, flag.name)
		}
	}
	c.Reply.Map(3)
	c.Reply.BulkString("flags")
	c.Reply.Set(len(flags))
	for _, flag := range flags {
		c.Reply.BulkString(flag)
	}
	c.Reply.BulkString("redirect")
	c.Reply.Int64(client.Redirect())
	c.Reply.BulkString("prefixes")
	c.Reply.Array(len(client.prefixes))
	for _, prefix := range client.prefixes {
		c.Reply.BulkString(prefix)
	}
	return nil
}
