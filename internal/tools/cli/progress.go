package cli

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress is a bar on standard error, drawn only if that is a terminal.
type Progress struct{ bar *progressbar.ProgressBar }

// UnknownTotal makes a bar a spinner.
const UnknownTotal = -1

// StartProgress begins a bar that is full after total steps.
func StartProgress(label string, total int64) Progress {
	return Progress{progressbar.NewOptions64(cmp.Or(total, 1),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// Add advances the bar.
func (p Progress) Add(steps int) { _ = p.bar.Add(steps) }

// Close erases the bar.
func (p Progress) Close() { _ = p.bar.Finish() }
