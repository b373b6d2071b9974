package process

import (
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/bitloom/bitloom/internal/config"
)

func openLog(settings *config.Settings) (*slog.Logger, error) {
	var out io.Writer = os.Stdout
	if path := settings.LogPath(); path != "" {
		out = logFile(path)
		if _, err := out.Write(nil); err != nil {
			return nil, fmt.Errorf("logfile: %w", err)
		}
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: settings.Leveler()})), nil
}

// logFailure puts the error that ends the process in the log file, if there is one. Whoever
// has named such a file looks there, and may never see standard error.
func logFailure(path string, err error) {
	if path != "" && err != nil {
		slog.New(slog.NewTextHandler(logFile(path), nil)).Error("Exiting", "error", err)
	}
}

// A logFile is opened for each line, so that rotating it needs no signal.
type logFile string

func (path logFile) Write(line []byte) (int, error) {
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}

// withPidFile keeps the process id in a file during run. Not being able to is only a
// warning, because the stock redis.conf names a place where few users may write.
func withPidFile(path string, log *slog.Logger, run func() error) error {
	previous, _ := os.ReadFile(path)
	if err := os.WriteFile(path, fmt.Appendln(nil, os.Getpid()), 0o644); err != nil {
		log.Warn("Cannot write the pid file", "error", err)
		return run()
	}
	err := run()
	if err != nil && previous != nil { // the server that holds the port may still be running
		_ = os.WriteFile(path, previous, 0o644)
	} else {
		_ = os.Remove(path)
	}
	return err
}
