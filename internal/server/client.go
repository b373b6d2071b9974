package server

import (
	"errors"
	"net"
	"runtime/debug"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/resp"
)

var (
	errQueryLimit = errors.New("request exceeds client-query-buffer-limit")
	errHTTP       = errors.New("sent POST or Host:, so it may be a web page trying to drive the server")
)

// A client is one connection. One goroutine reads what has arrived, runs every whole
// command in it, and writes the replies with one system call.
type client struct {
	server  *Server
	id      int64
	conn    net.Conn
	session *command.Session
	reader  *resp.Reader
	input   memory.Buffer
	outbox  *outbox

	name, libName, libVersion string
}

func (s *Server) newClient(conn net.Conn) *client {
	c := &client{server: s, conn: conn, input: s.store.Budget.NewBuffer()}
	c.reader = resp.NewReader(conn, c.resizeInput)
	c.outbox = newOutbox(conn, s.store.Budget.NewBuffer(), c.outputLimit)
	c.session = command.NewSession(s.table, s.store, s.settings)
	c.session.Owner, c.session.Reply.Sink = c, c.outbox

	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	c.id, s.clients[s.lastID] = s.lastID, c
	return c
}

// clientOf returns the connection that a command came from.
func clientOf(c *command.Call) *client { return c.Session.Owner.(*client) }

func (c *client) resizeInput(size int) error {
	if size > c.server.settings.Get().QueryLimit {
		return errQueryLimit
	}
	return c.input.Resize(size)
}

// outputLimit keeps one client from taking the memory of all, even with no limit set.
func (c *client) outputLimit() int {
	if limit := c.server.settings.Get().NormalOutput.Hard; limit > 0 {
		return limit
	}
	return int(c.server.store.Budget.Machine() / 4)
}

func (c *client) serve() {
	defer func() {
		if fault := recover(); fault != nil { // a bug costs one connection, not everyone's data
			c.server.log.Error("Closing a client after a fault", "id", c.id, "fault", fault, "stack", string(debug.Stack()))
		}
		c.session.Close()
		c.input.Release(c.input.Size())
		c.report(c.outbox.close())
	}()
	var err error
	for err == nil && !c.session.Closing {
		if err = c.reader.Fill(); err == nil {
			err = c.runArrived()
		}
		c.replyToFailure(err)
		c.flush()
	}
	c.report(err)
}

func (c *client) runArrived() error {
	for !c.session.Closing {
		commands, err := c.reader.Next(command.RunLength)
		if i := slices.IndexFunc(commands, looksLikeHTTP); i >= 0 {
			commands, err = commands[:i], errHTTP
		}
		c.session.Run(commands)
		c.server.commandsRun.Add(int64(len(commands)))
		if c.session.Closing {
			break
		}
		if err != nil || len(commands) < command.RunLength {
			return err
		}
		if c.session.Reply.Len() >= resp.PieceSize/2 || c.outbox.hasStaged() {
			c.flush()
		}
	}
	return nil
}

func looksLikeHTTP(args [][]byte) bool {
	name := args[0]
	return len(name) <= len("host:") && (command.IsWord(name, "post") || command.IsWord(name, "host:"))
}

// replyToFailure tells the client why its connection ends, if that is its doing.
func (c *client) replyToFailure(err error) {
	if err == nil {
		return
	}
	if bad, ok := errors.AsType[resp.ProtocolError](err); ok {
		c.session.Reply.Error(bad.Error())
	} else if errors.Is(err, memory.ErrFull) || errors.Is(err, errQueryLimit) {
		c.session.Reply.Error(command.ErrorText(err))
	}
}

func (c *client) flush() {
	if !c.outbox.flush(c.session.Reply.Take()) {
		c.session.Closing = true
	}
}

// report logs the reasons for closing that an operator should hear of.
func (c *client) report(err error) {
	for _, notable := range []error{errHTTP, errQueryLimit, errOutputLimit, memory.ErrFull} {
		if errors.Is(err, notable) {
			c.server.log.Warn("Closing a client", "id", c.id, "address", c.conn.RemoteAddr(), "reason", err)
		}
	}
}
