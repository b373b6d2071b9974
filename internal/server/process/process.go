// Package process turns a command line into a running server: its settings, working
// directory, log, pid file and signals.
package process

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/server"
	"github.com/bitloom/bitloom/internal/tools"
)

const usage = `Usage: bitloom [redis.conf] [--name value...] [-]
       bitloom subcommand [options]
       bitloom help [subcommand] | version

Bitloom is a Redis-compatible in-memory server for counting people. It reads the
same settings as redis-server. Later sources win: the file, standard input (with -),
the environment variable REDIS_ARGS, the options.

Examples:
  bitloom --port 6380 --maxmemory 2gb
  bitloom /etc/redis/redis.conf --daemonize no
  echo 'requirepass example' | bitloom -

Subcommands are clients of a running server, and each has its own --help:
%s
docs/settings.md lists every setting.
`

// Run does what the process's arguments ask. A server runs until SIGTERM or SIGINT.
func Run() error {
	if args := os.Args[1:]; len(args) > 0 {
		if tool, ok := tools.Find(args[0]); ok {
			return tool.Run(args[1:])
		}
		switch args[0] {
		case "help", "--help", "-h":
			return help(args[1:])
		case "version", "--version", "-v":
			_, err := fmt.Printf("Bitloom server v=%s\n", server.Version)
			return err
		case "--image-dir": // for the container image's entry point
			dir, err := config.ImageDir(os.Getenv)
			fmt.Println(dir)
			return err
		}
		if isMistypedSubcommand(args[0]) {
			return tools.Unknown(args[0])
		}
	}
	settings, ignored, err := config.Load(hideSecrets(), os.Getenv, os.Stdin)
	if failure, ok := errors.AsType[*config.LoadError](err); ok {
		logFailure(failure.LogFile, err)
	} else if err == nil {
		err = start(settings, ignored)
		logFailure(settings.LogPath(), err)
	}
	return err
}

func help(topics []string) error {
	if len(topics) > 0 && topics[0] != "help" && topics[0] != "version" && !strings.HasPrefix(topics[0], "-") {
		if tool, ok := tools.Find(topics[0]); ok {
			return tool.Run([]string{"--help"})
		}
		return tools.Unknown(topics[0])
	}
	_, err := fmt.Printf(usage, tools.Summaries())
	return err
}

// isMistypedSubcommand recognises a plain word that names no configuration file.
func isMistypedSubcommand(arg string) bool {
	_, err := os.Stat(arg)
	return errors.Is(err, fs.ErrNotExist) && arg != "" && arg[0] != '-' && !strings.ContainsAny(arg, "./*?[")
}

func start(settings *config.Settings, ignored []string) error {
	if err := os.Chdir(settings.Dir); err != nil {
		return err
	}
	log, err := openLog(settings)
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		log.Info("Some settings have no effect in Bitloom", "names", strings.Join(ignored, " "))
	}
	return withProfile(func() error { return serve(settings, log) })
}

func serve(settings *config.Settings, log *slog.Logger) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, os.Interrupt)
	run := func() error { return server.Run(signals, settings, log) }
	if settings.PidFile == "" {
		return run()
	}
	return withPidFile(settings.Path(settings.PidFile), log, run)
}
