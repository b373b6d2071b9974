package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/net/poll"
	"github.com/bitloom/bitloom/internal/observe/clients"
)

const acceptRetry = 50 * time.Millisecond

func (s *Server) accept(ctx context.Context, listener net.Listener, running *sync.WaitGroup) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // such as too many open files, which passes
			s.log.Warn("Cannot accept a connection", "error", err)
			time.Sleep(acceptRetry)
			continue
		}
		keepAlive(conn, s.settings.Get().TCPKeepAlive)
		conn = poll.Detach(conn)
		c, refusal := s.admit(ctx, conn) // here, so that ids follow the order of connecting
		running.Go(func() {
			defer conn.Close()
			if c == nil {
				refuse(conn, refusal)
			} else {
				c.serve()
			}
		})
	}
}

// admit registers a new client, or returns the error that it is to be sent instead.
func (s *Server) admit(ctx context.Context, conn net.Conn) (c *client, refusal string) {
	if refusal = s.denial(conn.RemoteAddr()); refusal == "" {
		limit := s.settings.Get().MaxClients
		if added := s.clients.Add(limit, func(id int64) clients.Client { return s.newClient(ctx, id, conn) }); added != nil {
			return added.(*client), ""
		}
		refusal = "ERR max number of clients reached"
	}
	s.clients.Increment(clients.Rejected)
	return nil, refusal
}

func (s *Server) allClients() (all []*client) {
	for _, c := range s.clients.All() {
		all = append(all, c.(*client))
	}
	return all
}
