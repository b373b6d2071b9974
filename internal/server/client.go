package server

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/net/transport"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/memory"
)

var (
	errQueryLimit = errors.New("request exceeds client-query-buffer-limit")
	errHTTP       = errors.New("sent POST or Host:, so it may be a web page trying to drive the server")
)

// A client is one connection. Each of its turns reads what has arrived, runs every whole
// command in it, and writes the replies with one system call.
type client struct {
	clients.Identity
	server *Server
	conn   net.Conn
	ctx    context.Context // ends when the client must stop
	cancel context.CancelFunc
	outbox *transport.Outbox
	login  *acl.Login

	// Only the goroutine that has the client's turn uses these.
	session    *dispatch.Session
	socket     transport.Socket
	reader     *resp.Reader
	input      memory.Buffer
	subscriber *pubsub.Subscriber
	tracking   *tracking.Client
	state      clients.State
	announced  replication.Announcement
	successor  func(replication.Conn) // takes over a replica's connection
	unanswered int                    // commands that have been read, and whose replies have not left
	step       step                   // the next
	readErr    error                  // follows the commands that have been read

	// These are for other goroutines.
	resp3, subscribed, anonymous atomic.Bool
	mu                           sync.Mutex
	shown                        clients.State
}

func (s *Server) newClient(ctx context.Context, id int64, conn net.Conn) *client {
	budget := s.store.Budget
	c := &client{server: s, Identity: clients.Identify(id, conn), conn: conn, socket: transport.NewSocket(conn), input: budget.NewBuffer(memory.Work)}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.reader = resp.NewReader(&c.socket, c.resizeInput)
	c.outbox = transport.NewOutbox(&c.socket, budget.NewBuffer(memory.Output), c.outputLimit, c.cancel)
	c.subscriber, c.tracking = pubsub.NewSubscriber(c, budget.NewBuffer(memory.Output)), tracking.NewClient(c)
	c.session = dispatch.NewSession(s.table, s.store, s.settings)
	c.session.Reply.Sink, c.session.Tx.Origin = c.outbox, c.tracking
	c.session.SetHost(c, func() {})
	c.login = s.users.NewLogin(c.describeForLog)
	c.logOut()
	c.publish()
	return c
}

func (c *client) resizeInput(size int) error {
	if size > c.server.settings.Get().QueryLimit {
		return errQueryLimit
	}
	if err := c.input.Reallocate(clients.Overhead + size); err == nil || errors.Is(err, memory.ErrRetained) {
		return err
	}
	return c.server.store.NewLocker().Reallocate(&c.input, clients.Overhead+size) // which moves bitmaps to disk if it can
}

// outputLimit keeps one client from taking the memory of all, even with no limit set.
func (c *client) outputLimit() config.OutputLimit {
	limit := c.server.settings.Get().NormalOutput
	switch {
	case c.anonymous.Load():
		limit.Hard = resp.PieceSize
	case c.Subscribed():
		limit = c.server.settings.Get().PubSubOutput
	}
	if limit.Hard == 0 {
		limit.Hard = int(c.server.store.Budget.Machine() / 4)
	}
	return limit
}

func (c *client) close() {
	c.session.Close()
	c.stopListening()
	c.input.Clear()
	c.report(c.outbox.Close())
	c.server.clients.Remove(c.ID)
}

// Kill ends the connection from another goroutine.
func (c *client) Kill(reason error) {
	c.server.clients.Remove(c.ID)
	c.outbox.Abort(reason)
	c.cancel()
}

// stopListening ends everything that sends the client messages.
func (c *client) stopListening() {
	c.server.hub.Drop(c.subscriber)
	c.server.tracker.Disable(c.tracking)
	if c.session.Monitoring {
		c.SetMonitoring(false)
	}
	c.session.Subscribed = false
}

func (c *client) SetMonitoring(on bool) {
	c.session.Monitoring, c.state.Monitor = on, on // the second is the copy that others see
	c.server.monitors.Set(c, on)
}

func (c *client) runArrived() {
	for c.readErr == nil && !c.session.Closing && !c.session.Waiting() {
		limits, most := resp.Limits{BulkLen: c.server.settings.Get().ProtoMaxBulkLen}, dispatch.RunLength
		if c.session.NeedsAuth() { // one at a time, because AUTH lifts the limits
			limits.Anonymous, most = true, 1
		} else if c.session.Importing() {
			limits.BulkLen = resp.MaxPayloadLen
		}
		c.reader.Limits = limits
		commands, err := c.reader.Next(most)
		if i := slices.IndexFunc(commands, looksLikeHTTP); i >= 0 {
			commands, err = commands[:i], errHTTP
		}
		c.unanswered, c.readErr = c.unanswered+len(commands), err
		c.session.Run(commands)
		if err != nil || len(commands) < most || c.reader.Buffered() == 0 || c.session.Closing || c.session.Waiting() {
			return
		}
		if c.session.Reply.Len() >= resp.PieceSize/2 || c.outbox.HasStaged() || limits.Anonymous {
			c.flush(true)
		}
	}
}

func looksLikeHTTP(args [][]byte) bool {
	name := args[0]
	return len(name) <= len("host:") && (command.IsWord(name, "post") || command.IsWord(name, "host:"))
}

// replyToFailure tells the client why its connection ends, if that is its doing.
func (c *client) replyToFailure(err error) {
	if bad, ok := errors.AsType[resp.ProtocolError](err); ok {
		c.session.Reply.Error(bad.Error())
	} else if errors.Is(err, memory.ErrFull) || errors.Is(err, errQueryLimit) {
		c.session.Reply.Error(command.ErrorText(err))
	}
}

// flush sends the replies so far, once the log holds everything that they could show.
func (c *client) flush(stayBusy bool) {
	if err := c.server.files.Flush(c.session.Wrote); err != nil && c.session.Wrote {
		c.withholdReplies(err)
	} else if c.session.Wrote && !c.server.mayAcknowledge() { // no reply can say that the outcome is unknown
		c.session.Close()
		c.session.Closing = true
		c.dropReplies()
	}
	c.session.Wrote, c.unanswered = false, c.session.Unfinished()
	c.publish()
	c.server.tracker.Broadcast()
	var tail []byte
	waits := c.session.Waiting() // so its Reply is not ours to touch
	if !waits {
		tail = c.session.Reply.Take()
	}
	if !c.outbox.Flush(tail, stayBusy) {
		c.session.Closing = true
	}
	if !stayBusy && !waits {
		c.session.Reply.Shrink()
	}
}

// withholdReplies answers with one error, because the replies would acknowledge writes that
// a crash could lose. With several outstanding, the client could not match that up.
func (c *client) withholdReplies(err error) {
	if c.unanswered != 1 || c.session.Unfinished() > 0 {
		c.session.Close()
		c.session.Closing = true
	}
	c.dropReplies()
	c.session.Reply.Error(persist.LogError(err).Error() + ". The command has run, but a crash could undo it")
}

func (c *client) dropReplies() {
	c.outbox.DropStaged()
	c.session.Reply.Take()
}

// report logs and counts the reasons for closing that an operator should hear of.
func (c *client) report(err error) {
	switch {
	case errors.Is(err, errQueryLimit):
		c.server.clients.Increment(clients.QueryLimitHits)
	case errors.Is(err, transport.ErrOutputLimit):
		c.server.clients.Increment(clients.OutputLimitHits)
	case !errors.Is(err, errHTTP) && !errors.Is(err, memory.ErrFull):
		return
	}
	c.server.log.Warn("Closing a client", "id", c.ID, "address", c.Address, "reason", err)
}
