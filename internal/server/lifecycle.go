package server

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"os"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/crowd"
	"github.com/bitloom/bitloom/internal/memory"
	"github.com/bitloom/bitloom/internal/persistence"
	"github.com/bitloom/bitloom/internal/sched"
	"github.com/bitloom/bitloom/internal/simd"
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
			if s.finish(s.usualSaving(), false, false) == nil {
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
	if s.crowd, err = crowd.New(); err != nil {
		return err
	}
	defer s.crowd.Close()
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
	s.log.Info("Ready to accept connections", "version", Version, "port", s.settings.Get().Port, "vectors", simd.Active())
	open()
	running.Go(func() { sched.Every(ctx, tick, (&sweeper{Server: s, tx: s.store.NewTx()}).sweep) })
	running.Go(func() { s.replication.Run(ctx) })
	s.files.Run(ctx)
	return nil
}

func (s *Server) usualSaving() persistence.Saving {
	if len(s.settings.Get().SavePoints) > 0 {
		return persistence.SaveIfPossible
	}
	return persistence.NoSave
}

// finish stops all writes for good and puts the data on disk. If that fails, stopping
// would lose data, so writes resume unless force is set. Replicas get time to catch up, unless now is.
func (s *Server) finish(saving persistence.Saving, force, now bool) error {
	s.finishing.Lock()
	defer s.finishing.Unlock()
	s.stopping.start(command.PauseWrites, math.MaxInt64)
	patience := time.Duration(s.settings.Get().ShutdownTimeout) * time.Second
	if now {
		patience = 0
	}
	err := s.replication.Finish(patience, func() error {
		if s.files.Loading() { // what has been loaded so far must not be saved
			return nil
		}
		return s.files.Finish(saving)
	})
	if err == nil || force {
		return nil
	}
	s.log.Error("Not shutting down, because the data cannot be saved. SHUTDOWN FORCE gives it up", "error", err)
	s.stopping.end(true)
	return err
}

func (s *Server) shutdown(c *command.Call) error {
	var save, noSave, force, now, abort bool
	for given := c.Args.Len(); c.Args.More(); {
		switch {
		case c.Args.Word("SAVE"):
			save = true
		case c.Args.Word("NOSAVE"):
			noSave = true
		case c.Args.Word("FORCE"):
			force = true
		case given == 1 && c.Args.Word("ABORT"):
			abort = true
		case c.Args.Word("NOW"):
			now = true
		default:
			return command.ErrSyntax
		}
	}
	saving := s.usualSaving()
	switch {
	case save && noSave:
		return command.ErrSyntax
	case abort:
		return command.Error("ERR No shutdown in progress.")
	case !noSave && s.store.Busy() != nil:
		return command.ErrBusy
	case save:
		saving = persistence.MustSave
	case noSave:
		saving, force = persistence.NoSave, s.scripts.Abandon(c.Tx) || force
	}
	s.log.Info("Shutting down at a client's request", "id", clientOf(c).id)
	if s.finish(saving, force, now) != nil {
		return command.Error("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	c.Session.Closing = true
	s.stop()
	return nil
}
