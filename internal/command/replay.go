package command

import (
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/keyspace"
)

// errFilterFull is the one error of a command that RedisBloom logs all the same.
const errFilterFull = "ERR non scaling filter is full"

// A failure is the first command that could not be replayed.
type failure struct {
	args [][]byte // only to be compared
	err  error
}

// Replay runs up to RunLength commands that have run before, on the same data. Each
// succeeded then, so an error now means that the data would differ: it is returned,
// with the index of the command or of its EXEC.
func (s *Session) Replay(commands [][][]byte) (failed int, err error) {
	s.Tx.Mode, s.Reply.Muted = keyspace.Replay, true
	s.Run(commands)
	if s.failure.err == nil {
		return 0, nil
	}
	failed = slices.IndexFunc(commands, func(args [][]byte) bool { return &args[0] == &s.failure.args[0] })
	if failed < 0 {
		failed = slices.IndexFunc(commands, func(args [][]byte) bool { return IsWord(args[0], "exec") })
	}
	return max(failed, 0), s.failure.err
}

// FailReplay is for a handler that reports err inside its reply, where Replay cannot see it.
func (c *Call) FailReplay(err error) {
	if c.Replaying() {
		c.Session.noteFailure(c.Args.request, ErrorText(err))
	}
}

func (s *Session) noteFailure(r *request, text string) {
	if s.failure.err != nil || text == errFilterFull {
		return
	}
	if r.command == nil {
		text = "Bitloom lacks this command"
	}
	s.Closing = true // so that as little as possible follows
	s.failure = failure{r.args, fmt.Errorf("%.100q: %s", r.args[:min(len(r.args), 2)], text)}
}
