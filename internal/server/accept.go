package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/net/poll"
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
	settings := s.settings.Get()
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal = s.denial(settings, conn.RemoteAddr()); len(s.clients) >= settings.MaxClients {
		refusal = "ERR max number of clients reached"
	}
	if refusal != "" {
		s.counters.add(totals{rejectedConnections: 1}, 1)
		return nil, refusal
	}
	s.lastID++
	s.clients[s.lastID] = s.newClient(ctx, s.lastID, conn)
	return s.clients[s.lastID], ""
}

func (s *Server) forget(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients[c.id] != nil {
		delete(s.clients, c.id)
		s.counters.add(c.totals(), 1)
	}
}

// client returns nil if there is no such connection.
func (s *Server) client(id int64) *client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clients[id]
}

// allClients returns the open connections, oldest first.
func (s *Server) allClients() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.clients), func(a, b *client) int { return cmp.Compare(a.id, b.id) })
}
