package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/commands/admin"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/poll"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// loadGrace is how long connections wait in the backlog before they are told LOADING,
// so that nobody sees it when the load is short.
const loadGrace = 500 * time.Millisecond

// Run serves the configured addresses until a signal or a client asks it to shut down.
func Run(signals <-chan os.Signal, settings *config.Settings, log *slog.Logger) error {
	machine, err := memory.Machine()
	if err != nil {
		return err
	}
	budget := memory.NewBudget(machine)
	s, err := New(settings, budget, log)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	if err := s.serveMetrics(ctx); err != nil {
		return err
	}
	listeners, err := s.listen(ctx)
	if err != nil {
		return err
	}
	go budget.Govern(ctx)
	go func() {
		for signal := range signals {
			log.Info("Shutting down", "signal", signal)
			if s.finish(admin.UsualSaving(s.settings.Get()), false, false) == nil {
				stop()
			}
		}
	}()
	if err := s.Serve(ctx, listeners...); err != nil {
		return err
	}
	log.Info("Stopped")
	return nil
}

// Serve loads the data and accepts clients until ctx ends. Then it lets running commands
// finish and their replies leave, and returns once every connection has closed.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) (err error) {
	if s.loop, err = poll.New(); err != nil {
		return err
	}
	defer s.loop.Close()
	ctx, s.stop = context.WithCancel(ctx)
	var running sync.WaitGroup
	defer s.files.Close()
	defer running.Wait()
	defer s.stop()

	waiting, open := context.WithTimeout(ctx, loadGrace)
	defer open()
	for _, listener := range listeners {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		running.Go(func() {
			<-waiting.Done()
			s.accept(ctx, listener, &running)
		})
	}
	running.Go(func() { sched.Every(ctx, 2*tick, s.checkClients) })
	if err := s.files.Load(ctx); err != nil {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	}
	awaitRole, err := s.startCluster(ctx, &running)
	if err != nil {
		return err
	}
	s.log.Info("Ready to accept connections", "version", Version, "port", s.settings.Get().Port, "vectors", simd.Active())
	open()
	running.Go(func() {
		awaitRole()
		running.Go(func() { sched.Every(ctx, tick, (&sweeper{Server: s, tx: s.store.NewLocker()}).sweep) })
		s.replication.Run(ctx)
	})
	s.files.Run(ctx)
	return nil
}
