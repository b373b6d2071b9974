package server

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
)

// DataTable returns the commands that need only a keyspace and the engine.
func DataTable(engine *scripts.Engine) *command.Table {
	return command.NewTable(append(slices.Clone(dataFamilies), engine.Family(), engine.Functions.Family(), engine.Functions.Calls())...)
}

// ServePipes is Serve for clients on pipes. Replication does not run, so the server never dials.
func (s *Server) ServePipes(ctx context.Context, running *sync.WaitGroup) (connect func() net.Conn, err error) {
	if err := s.files.Load(ctx); err != nil {
		return nil, err
	}
	running.Go(func() { sched.Every(ctx, 2*tick, s.checkClients) })
	running.Go(func() {
		defer s.files.Close()
		s.files.Run(ctx)
	})
	return func() net.Conn {
		near, far := net.Pipe()
		c, _ := s.admit(ctx, far)
		running.Go(func() {
			defer far.Close()
			if c != nil {
				c.serve()
			}
		})
		return near
	}, nil
}

// Leftovers returns the counts that should be zero once every client has gone, but are not.
func (s *Server) Leftovers() map[string]int {
	counts := map[string]int{
		"clients": len(s.clients.All()), "replicas": len(s.replication.Status().Replicas),
		"channels": s.hub.Count(pubsub.Channel), "patterns": s.hub.Count(pubsub.Pattern), "shard channels": s.hub.Count(pubsub.ShardChannel),
	}
	counts["tracking clients"], _, _, counts["prefixes"] = s.tracker.Counts()
	watched, awaited := s.store.Interest()
	counts["watched keys"], counts["awaited keys"] = int(watched), int(awaited)
	if s.monitors.Any() {
		counts["monitors"] = 1
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}
