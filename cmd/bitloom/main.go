// Bitloom is a Redis-compatible in-memory server for counting people.
//
// Usage:
//
//	bitloom [--name value…]
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/server"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bitloom:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	settings, err := config.Parse(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	log := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{Level: settings.LogLevel}))
	return server.Run(ctx, settings, log)
}
