package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// dataErrors begin the errors that depend only on the data. A Redis primary can change a key
// without telling anyone, as a BITFIELD that fails does, so its own replicas and its own log meet
// them too, and go on. Any other error may mean that Bitloom lacks something.
var dataErrors = []string{
	string(command.ErrNoSuchKey), string(command.ErrOverflow), string(command.ErrNotFinite), string(command.ErrNotInteger), string(command.ErrNotFloat),
	"WRONGTYPE ", "BUSYKEY ", "INVALIDOBJ ", "ERR index out of range", "ERR hash value is not",
}

// errFilterFull is the one error of a command that RedisBloom logs all the same.
const errFilterFull = "ERR non scaling filter is full"

// A failure is the first command that could not be replayed.
type failure struct {
	args [][]byte // only to be compared
	err  error
}

// NewReplaySession returns a session for Replay. It tells skipped of each command that fails as
// it would in Redis; with none, every failure counts.
func NewReplaySession(table *command.Table, store *keyspace.Store, settings *config.Live, skipped func(error)) *Session {
	s := NewSession(table, store, settings)
	s.Tx.Mode, s.Reply.Muted, s.onSkip = keyspace.Replay, true, skipped
	return s
}

// Replay runs up to RunLength commands that have run before, on the same data. Each
// succeeded then, so an error that Redis would not get too means that the data would differ: it is
// returned, with the index of the command or of its EXEC, and nothing after it has run.
func (s *Session) Replay(commands [][][]byte) (failed int, err error) {
	s.Run(commands)
	if s.failure.err == nil {
		return 0, nil
	}
	failed = slices.IndexFunc(commands, func(args [][]byte) bool { return &args[0] == &s.failure.args[0] })
	if failed < 0 {
		failed = slices.IndexFunc(commands, func(args [][]byte) bool { return command.IsWord(args[0], "exec") })
	}
	return max(failed, 0), s.failure.err
}

// checkReplayed follows the handler of a command that is replayed.
func (s *Session) checkReplayed(r *request) {
	if err := s.call.TakeRefusal(); err != nil {
		s.noteFailure(r, command.ErrorText(err))
	}
	if s.failure.err != nil && s.Tx.HalfDone() {
		s.Tx.Abandon()
	}
}

func (s *Session) noteFailure(r *request, text string) {
	if s.failure.err != nil || text == errFilterFull {
		return
	}
	if r.command == nil {
		text = "Bitloom lacks this command"
	}
	err := fmt.Errorf("%.100q: %w", r.args[:min(len(r.args), 2)], command.Error(text))
	parsed := s.Tx.Running() && s.call.Args.Err() == nil
	if parsed && s.onSkip != nil && slices.ContainsFunc(dataErrors, func(start string) bool { return strings.HasPrefix(text, start) }) {
		s.onSkip(err)
		return
	}
	s.Closing, s.failure = true, failure{r.args, err}
}
