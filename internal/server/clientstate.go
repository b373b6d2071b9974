package server

import (
	"fmt"
	"net"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
)

// clientState is what others may learn of a connection. Its turn publishes a
// copy after each batch of commands, so that running them takes no lock.
type clientState struct {
	name, libName, libVersion string
	monitor, noEvict, waiting bool
	peer                      peerKind
	bytesIn                   int64

	db                         int
	noTouch, broadcast         bool
	redirect                   int64
	channels, patterns, shards int
	transaction                dispatch.TransactionInfo
	unread, inputSize          int
	last                       *command.Command
	commands                   int64
	active                     int64 // Unix seconds
}

func (c *client) publish() {
	s, session := &c.state, c.session
	s.waiting = session.Waiting()
	s.db, s.noTouch, s.transaction = session.Tx.DB, session.Tx.NoTouch, session.Transaction()
	s.redirect, s.broadcast = c.tracking.Redirect(), c.tracking.Broadcasts()
	s.channels, s.patterns, s.shards =
		c.subscriber.Count(pubsub.Channel), c.subscriber.Count(pubsub.Pattern), c.subscriber.Count(pubsub.ShardChannel)
	s.unread, s.inputSize = c.reader.Buffered(), c.input.Size()
	s.last, s.commands, s.active = session.Last, session.Count, c.server.coarseNow.Load()

	c.mu.Lock()
	c.shown = *s
	c.mu.Unlock()
	if c.subscribed.Load() != session.Subscribed || c.anonymous.Load() != session.NeedsAuth() {
		c.subscribed.Store(session.Subscribed)
		c.anonymous.Store(session.NeedsAuth())
	}
}

func (c *client) published() clientState {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown
}

func (c *client) idle() time.Duration {
	active := max(c.published().active, c.outbox.DrainedAt())
	return time.Duration(max(c.server.coarseNow.Load()-active, 0)) * time.Second
}

func (c *client) age() int64 { return int64(time.Since(c.opened).Seconds()) }

func (c *client) onUnixSocket() bool {
	_, unix := c.conn.LocalAddr().(*net.UnixAddr)
	return unix
}

func (c *client) address() string {
	if c.onUnixSocket() {
		return c.localAddress()
	}
	return c.conn.RemoteAddr().String()
}

func (c *client) localAddress() string {
	if c.onUnixSocket() {
		return c.conn.LocalAddr().String() + ":0"
	}
	return c.conn.LocalAddr().String()
}

// describe appends the client's line of CLIENT LIST. argv-mem and obl, which clients
// parse, are zero: arguments lie in the query buffer, and waiting replies in the list.
func (c *client) describe(dst []byte) []byte {
	s, last, protocol := c.published(), "NULL", 2
	if s.last != nil {
		last = s.last.FullName()
	}
	if c.RESP3() {
		protocol = 3
	}
	pieces, backlog, draining := c.outbox.Backlog()
	events := "r"
	if draining {
		events = "rw"
	}
	return fmt.Appendf(dst, "id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d "+
		"multi=%d watch=%d qbuf=%d qbuf-free=%d argv-mem=0 multi-mem=%d obl=0 oll=%d omem=%d tot-mem=%d "+
		"events=%s cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
		c.id, c.address(), c.localAddress(), int(c.socket.FD()), s.name, c.age(), int(c.idle().Seconds()), c.flags(&s), s.db,
		s.channels, s.patterns, s.shards, s.transaction.Queued, s.transaction.Watched, s.unread, max(s.inputSize-clientOverhead-s.unread, 0),
		s.transaction.Memory, pieces, backlog, s.inputSize+s.transaction.Memory+backlog,
		events, last, c.login.Name(), s.redirect, protocol, s.libName, s.libVersion, s.bytesIn, c.outbox.Sent(), s.commands)
}

func (c *client) flags(s *clientState) (letters string) {
	for _, flag := range []struct {
		letter string
		set    bool
	}{
		{"O", s.monitor}, {"S", s.peer == replicaPeer}, {"M", s.peer == primaryPeer},
		{"P", c.Subscribed()}, {"x", s.transaction.Queued >= 0}, {"b", c.blocked()}, {"t", s.redirect >= 0},
		{"B", s.broadcast}, {"U", c.onUnixSocket()}, {"e", s.noEvict}, {"T", s.noTouch},
	} {
		if flag.set {
			letters += flag.letter
		}
	}
	if letters == "" {
		return "N"
	}
	return letters
}
