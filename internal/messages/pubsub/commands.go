package pubsub

import (
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
)

// prefixes start the names of each kind's commands and messages.
var prefixes = [kinds]string{Channel: "", Pattern: "p", ShardChannel: "s"}

// A Host is the connection of a session that may subscribe.
type Host interface {
	Subscriber() *Subscriber
	// ReleasePushes puts the messages that have arrived ahead of the next reply.
	ReleasePushes()
}

// Family returns the commands that use h.
func (h *Hub) Family() command.Family {
	const (
		subscribes = command.PubSub | command.WhileSubscribed | command.Alone | command.NoScript
		publishes  = command.PubSub | command.Fast | command.MayReplicate
	)
	return command.Family{Group: "pubsub", Commands: []command.Command{
		{Name: "subscribe", Arity: -2, Flags: subscribes | command.DenyOOM, Channels: allChannels, Run: h.subscribeTo(Channel),
			Syntax: "channel [channel ...]", Summary: "Listens to channels."},
		{Name: "psubscribe", Arity: -2, Flags: subscribes | command.DenyOOM, Channels: allPatterns, Run: h.subscribeTo(Pattern),
			Syntax: "pattern [pattern ...]", Summary: "Listens to the channels that match patterns."},
		{Name: "ssubscribe", Arity: -2, Flags: subscribes | command.DenyOOM, Keys: command.AllKeys, Channels: allChannels, Run: h.subscribeTo(ShardChannel),
			Syntax: "shardchannel [shardchannel ...]", Summary: "Listens to shard channels."},
		{Name: "unsubscribe", Arity: -1, Flags: subscribes, Run: h.unsubscribeFrom(Channel),
			Syntax: "[channel [channel ...]]", Summary: "Stops listening to some or all channels."},
		{Name: "punsubscribe", Arity: -1, Flags: subscribes, Run: h.unsubscribeFrom(Pattern),
			Syntax: "[pattern [pattern ...]]", Summary: "Stops listening to some or all patterns."},
		{Name: "sunsubscribe", Arity: -1, Flags: subscribes, Keys: command.AllKeys, Run: h.unsubscribeFrom(ShardChannel),
			Syntax: "[shardchannel [shardchannel ...]]", Summary: "Stops listening to some or all shard channels."},
		{Name: "publish", Arity: 3, Flags: publishes, Channels: firstChannel, Run: h.publishTo(Channel),
			Syntax: "channel message", Summary: "Sends a message to a channel's listeners."},
		{Name: "spublish", Arity: 3, Flags: publishes, Keys: command.OneKey, Channels: firstChannel, Run: h.publishTo(ShardChannel),
			Syntax: "shardchannel message", Summary: "Sends a message to a shard channel's listeners."},
		{Name: "pubsub", Arity: -2, Summary: "Reports on subscriptions.", Subcommands: []command.Command{
			{Name: "channels", Arity: -2, Flags: command.PubSub, Run: h.list(Channel),
				Syntax: "[pattern]", Summary: "Lists the channels that have listeners."},
			{Name: "shardchannels", Arity: -2, Flags: command.PubSub, Run: h.list(ShardChannel),
				Syntax: "[pattern]", Summary: "Lists the shard channels that have listeners."},
			{Name: "numsub", Arity: -2, Flags: command.PubSub, Run: h.countListeners(Channel),
				Syntax: "[channel [channel ...]]", Summary: "Counts each channel's listeners."},
			{Name: "shardnumsub", Arity: -2, Flags: command.PubSub, Run: h.countListeners(ShardChannel),
				Syntax: "[shardchannel [shardchannel ...]]", Summary: "Counts each shard channel's listeners."},
			{Name: "numpat", Arity: 2, Flags: command.PubSub, Run: h.countPatterns,
				Summary: "Counts the patterns that have listeners."},
		}},
	}}
}

func firstChannel(args [][]byte) (names [][]byte, arePatterns bool) { return args[1:2], false }
func allChannels(args [][]byte) (names [][]byte, arePatterns bool)  { return args[1:], false }
func allPatterns(args [][]byte) (names [][]byte, arePatterns bool)  { return args[1:], true }

type handler = func(*command.Call) error

func (h *Hub) subscribeTo(kind Kind) handler {
	return func(c *command.Call) error {
		s, names := c.Session.Host.(Host).Subscriber(), c.Args.Rest()
		wanted, err := s.prepare(kind, names)
		if err != nil {
			return err
		}
		for i, name := range names {
			if !h.subscribe(s, kind, wanted[i]) {
				s.memory.Release(wanted[i].size)
			}
			confirm(c, s, kind, name)
		}
		if kind == ShardChannel && h.Cluster != nil && !h.Cluster.Serves(names[0]) { // its slot has just left
			h.DropShardChannels(h.Cluster.Serves)
		}
		// Whoever took a channel away since the command was admitted may have missed this subscription.
		if c.Session.Permit(c.Command, c.Args.All(), command.AsQuestion) != nil {
			c.Session.Closing = true
		}
		return nil
	}
}

// prepare counts the memory of all the subscriptions, or of none.
func (s *Subscriber) prepare(kind Kind, names [][]byte) (all []subscription, err error) {
	before := s.memory.Size()
	for _, name := range names {
		wanted := subscription{name: string(name), size: subscriptionCost + len(name)}
		if kind == Pattern {
			if wanted.pattern, err = glob.Compile(name); err == nil {
				wanted.size += wanted.pattern.Size()
			}
		}
		if err == nil {
			err = s.memory.Resize(s.memory.Size() + wanted.size)
		}
		if err != nil {
			s.memory.Release(s.memory.Size() - before)
			return nil, err
		}
		all = append(all, wanted)
	}
	return all, nil
}

func (h *Hub) unsubscribeFrom(kind Kind) handler {
	return func(c *command.Call) error {
		host := c.Session.Host.(Host)
		s, names := host.Subscriber(), c.Args.Rest()
		if len(names) == 0 {
			names = nil
			for _, name := range slices.Sorted(maps.Keys(s.names[kind])) {
				names = append(names, append([]byte{}, name...))
			}
		}
		if len(names) == 0 {
			confirm(c, s, kind, nil)
		}
		for _, name := range names {
			h.unsubscribe(s, kind, string(name))
			host.ReleasePushes() // no message may follow the confirmation
			confirm(c, s, kind, name)
		}
		return nil
	}
}

// confirm reports one change of subscription, even under CLIENT REPLY OFF.
func confirm(c *command.Call, s *Subscriber, kind Kind, name []byte) {
	defer func(muted bool) { c.Reply.Muted = muted }(c.Reply.Muted)
	c.Reply.Muted, c.Session.Subscribed = false, s.Active()
	c.Reply.Push(3)
	c.Reply.BulkString(c.Command.FullName())
	if name == nil {
		c.Reply.Null()
	} else {
		c.Reply.Bulk(name)
	}
	if kind == ShardChannel {
		c.Reply.Int(s.Count(ShardChannel))
	} else {
		c.Reply.Int(s.Count(Channel) + s.Count(Pattern))
	}
}

func (h *Hub) publishTo(kind Kind) handler {
	name := []byte(prefixes[kind] + "publish")
	return func(c *command.Call) error {
		channel, message := c.Args.Bytes(), c.Args.Bytes()
		if kind == Channel && h.Cluster != nil && !c.Replaying() {
			h.Cluster.Spread(channel, message)
		} else {
			c.Tx.Relay(name, channel, message) // replicas have listeners too
		}
		c.Reply.Int(h.publish(kind, channel, message))
		return nil
	}
}

func (h *Hub) list(kind Kind) handler {
	return func(c *command.Call) error {
		text := []byte("*")
		if c.Args.More() {
			text = c.Args.Bytes()
		}
		if c.Args.More() {
			return c.SubcommandError()
		}
		pattern, err := glob.Compile(text)
		if err != nil {
			return err
		}
		var names [][]byte
		h.mu.Lock()
		for name := range h.subscribers[kind] {
			if pattern.Match([]byte(name)) {
				names = append(names, []byte(name))
			}
		}
		h.mu.Unlock()
		c.Reply.Bulks(names)
		return nil
	}
}

func (h *Hub) countListeners(kind Kind) handler {
	return func(c *command.Call) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		c.Reply.Array(2 * c.Args.Len())
		for _, name := range c.Args.Rest() {
			c.Reply.Bulk(name)
			c.Reply.Int(len(h.subscribers[kind][string(name)]))
		}
		return nil
	}
}

func (h *Hub) countPatterns(c *command.Call) error {
	c.Reply.Int(h.Count(Pattern))
	return nil
}
